#!/bin/sh
# Runs the scenarios in SQLite's Windows shell under Wine, and compares them with this system's.
# Usage: windows_works.sh DLL CONDA_FOLDER
set -eu
sh tests/tools/packages.sh wine

imports=$(objdump -p "$1" | awk '/DLL Name/ { print tolower($3) }' | sort | xargs)
[ "$imports" = "kernel32.dll msvcrt.dll" ] || { echo "$1 needs $imports"; exit 1; }

# The shells print numbers differently, so only whole numbers and text are compared.
script() {
  echo ".load $1"
  echo ".mode list"
  cat tests/faults/tables.sql
  sed -n "s/^SELECT \* FROM \(kmeans\|ward\|hclust\|gmm\|kmedoids\|dynamic_clouds\)(\(.*\)/SELECT id, cluster FROM \1(\2;/p
          s/^SELECT \(plot_.*\)/SELECT hex(\1);/p; s/^SELECT cluster_save.*/&;/p" tests/faults/scenarios.sql
}

folder=$(dirname "$1")
script build/clustering | sqlite3 -bail :memory: >"$folder/expected.txt"
script "$1" | WINEDEBUG=-all WINEPREFIX=$PWD/$folder/wine wine "$2/Library/bin/sqlite3.exe" -bail :memory: |
  tr -d '\r' >"$folder/found.txt"
cmp "$folder/expected.txt" "$folder/found.txt"
echo "ok: $(wc -l <"$folder/found.txt") lines agree"
