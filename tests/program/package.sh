#!/usr/bin/env bash
# package.sh BUILD FILE: installs and packages the program that BUILD holds, and runs both copies.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$1" --prefix installed >/dev/null
installed/bin/assay compare "$2" "$2" | grep "the runs agree"

command -v dpkg-shlibdeps file >/dev/null || { echo "skipped: no dpkg-shlibdeps"; exit 77; }
cpack --config "$1/CPackConfig.cmake" -G DEB -D CPACK_COMPONENTS_ALL=program -B .
dpkg-deb --field assay_*.deb Depends | grep libzip
dpkg-deb --extract assay_*.deb root
root/usr/bin/assay --version | grep "^assay "
