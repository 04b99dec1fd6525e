#!/bin/sh
# Unpacks Debian's SQLite and cmocka for another architecture into a folder, and installs nothing.
# Usage: foreign_libraries.sh ARCHITECTURE FOLDER
set -eu

mkdir -p "$2/apt/lists/partial"
cd "$2"
: >apt/status
apt="apt-get -qq -o APT::Architecture=$1 -o APT::Architectures=$1 -o Dir::State=$PWD/apt
  -o Dir::State::status=$PWD/apt/status -o Dir::Cache=$PWD/apt -o APT::Sandbox::User=$(id -un)"
$apt update
$apt download libsqlite3-0 libsqlite3-dev libcmocka0 libcmocka-dev sqlite3 libreadline8 libtinfo6 zlib1g
for package in *.deb; do dpkg-deb -x "$package" .; done
rm -r apt ./*.deb
