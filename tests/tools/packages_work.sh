#!/bin/sh
# Installs the last commit in each way, in a temporary folder, and clusters a table with it.
# Usage: packages_work.sh PYTHON     (a Python with pip and setuptools)
set -eu

python=$1
top=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone -q "file://$top" clone
name=sqlite-clustering-$(make -s -C clone print-version)
dist=$work/clone/build/dist
pip="$python -m pip install -q --no-index --no-build-isolation --root-user-action ignore"
predicted="The new customer is in cluster 2."
stopped="$predicted
The long fit was interrupted."

expect() {
  what=$1 wanted=$2
  shift 2
  got=$("$@")
  [ "$got" = "$wanted" ] || { printf '%s gave\n%s\nand not\n%s\n' "$what" "$got" "$wanted"; exit 1; }
  echo "ok: $what"
}

use_prefix() {
  sqlite3 -bail :memory: ".load $1/lib/clustering" "CREATE VIEW v AS VALUES (1, 0), (2, 1), (3, 9)" \
    ".parameter set :source v" ".parameter set :k 2" ".read $1/share/sqlite-clustering/side_table.sql" | xargs
}

exports() { nm -g --defined-only "$@" | awk 'NF == 3 { print $3 }' | xargs; }
needs() { objdump -p "$1" | awk '/NEEDED/ && !/libc\.|libm\.|libpthread\.|ld-linux/ { print $2 }'; }

make -s -C clone install DESTDIR="$work/stage" PREFIX=/opt
expect "make install" "1|2 2|1" use_prefix stage/opt
expect "one export" sqlite3_clustering_init exports -D stage/opt/lib/clustering.so
expect "no other library" "" needs stage/opt/lib/clustering.so
make -s -C clone uninstall DESTDIR="$work/stage" PREFIX=/opt
expect "make uninstall" "" find stage -type f

make -s -C clone dist static npm wheel PYTHON="$python" PIP_FLAGS='-q --no-build-isolation'
for archive in "$dist"/*.tar.gz; do tar -xzf "$archive"; done
expect "the binary archive" "1|2 2|1" use_prefix "$name"-*/
make -s -C "$name" install PREFIX="$work/from-source" CFLAGS=-O0
expect "the source archive" "1|2 2|1" use_prefix from-source

cc -Iamalgamation clone/examples/host.c clone/build/libclustering.a -lsqlite3 -lm -pthread -o linked
expect "the static library" "$stopped" ./linked
expect "one symbol" sqlite3_clustering_init exports clone/build/libclustering.a
cc -O2 -Iamalgamation clone/examples/host.c amalgamation/clustering.c -lsqlite3 -lm -pthread -o whole
expect "the amalgamation" "$stopped" ./whole

$pip --target wheel "$dist"/*.whl
expect "the wheel" "$stopped" env PYTHONPATH=wheel "$python" clone/examples/host.py
expect "a Python that can't load extensions" 1 sh -c "PYTHONPATH=wheel $python -c \
  'import sqlite_clustering; sqlite_clustering.load(object())' 2>&1 | grep -c '^sqlite3.*enable-loadable'"
$pip --target from-git "git+file://$top#subdirectory=ext/packaging/python"
expect "pip install from git" "$stopped" env PYTHONPATH=from-git "$python" clone/examples/host.py

mkdir node && cd node && cp ../clone/examples/host.js .
npm install --silent --prefix . better-sqlite3@12 "$dist"/*.tgz
expect "the npm package" "$predicted" node host.js
