#!/bin/sh
# Installs the system packages that one kind of work needs, if any is missing.
# Usage: packages.sh build | lint | fuzz | coverage | foreign | windows | wine | emulation | bench
set -eu

build="gcc make libc6-dev sqlite3 libsqlite3-dev libcmocka-dev locales"
case "$1" in
build) packages="$build" ;;
lint) packages="$build clang clang-format clang-tidy" ;;
fuzz) packages="$build clang libclang-rt-dev" ;;
coverage) packages="$build gcovr" ;;
foreign) packages="$build qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  gcc-arm-linux-gnueabihf libc6-dev-armhf-cross" ;;
windows) packages="$build gcc-mingw-w64-x86-64-posix" ;;
wine) packages="wine wine64" ;;
emulation) packages="$build libsimde-dev" ;;
bench) packages="$build r-base-core r-cran-cluster r-cran-mclust" ;;
esac

if [ "$1" = lint ] || [ "$1" = bench ] && ! command -v micromamba >/dev/null; then
  echo "make $1 takes its Python tools from conda-forge: install micromamba first." >&2
  exit 1
fi

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu, so nothing was installed. Its packages would be: $packages"
  echo "  Fedora: dnf install gcc make sqlite sqlite-devel libcmocka-devel"
  echo "  Arch:   pacman -S gcc make sqlite cmocka"
  echo "  Alpine: apk add build-base sqlite sqlite-dev cmocka-dev"
  echo "  macOS:  brew install sqlite cmocka"
  exit 0
fi

missing=
for package in $packages; do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing="$missing $package"
done
if [ -z "$missing" ]; then
  echo "Nothing to install; already there: $packages"
  exit 0
fi

echo "Installing with apt-get:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
