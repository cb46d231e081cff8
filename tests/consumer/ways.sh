#!/usr/bin/env bash
# ways.sh WAY: builds and runs a user's project, in a folder outside the tree, with $CXX.
set -euo pipefail
tree=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$tree/tests/consumer" project

consume() {
  cmake -S project -B built "$@"
  cmake --build built -j 2
  built/consumer
}

configure() { cmake -S "$tree" -B made -DASSAY_BUILD_TESTS=OFF -DASSAY_BUILD_EXAMPLES=OFF; }

# refused MESSAGE ARGUMENTS...: find_package(assay ARGUMENTS...) must fail, and say why.
refused() {
  mkdir -p asks
  echo "cmake_minimum_required(VERSION 3.25)
    project(asks CXX)
    find_package(assay ${*:2})" >asks/CMakeLists.txt
  if cmake -S asks -B asks/built -DCMAKE_PREFIX_PATH="$work/moved here" >asks/log 2>&1; then return 1; fi
  tr -s ' \n' ' ' <asks/log | grep -F "$1" >/dev/null
}

case $1 in
  subdirectory) consume -DSOURCE_DIR="$tree" ;;
  git)  # of the files as they are now, committed or not
    git init -q -b main repository
    cp -r "$tree"/{CMakeLists.txt,cmake,include} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test commit -qm test
    consume -DGIT_URL="file://$work/repository"
    ;;
  installed)
    configure
    cmake --install made --prefix "$work/first" >/dev/null
    mv first "moved here"
    rm -r made
    if grep -rlF -e "$tree/" -e "$work" "moved here"/share/{cmake,pkgconfig}; then exit 1; fi
    cuda=$(command -v nvcc >/dev/null && echo ON || echo OFF)
    consume -DCMAKE_PREFIX_PATH="$work/moved here" -DCUDA="$cuda" -DCMAKE_CUDA_FLAGS=--Ofast-compile=max
    built/parts
    [[ $cuda == OFF ]] || built/gpu_part
    refused "compatible with requested version" 99 REQUIRED
    refused "needs the language CUDA" REQUIRED cuda
    refused "component gpu does not exist" REQUIRED gpu
    ;;
  packages)  # the archive through pkg-config, and the Debian package through plain -I
    configure
    cpack --config made/CPackConfig.cmake
    tar xf assay-*.tar.gz
    flags=$(PKG_CONFIG_PATH=$(echo "$work"/assay-*/share/pkgconfig) pkg-config --cflags assay)
    [[ $flags == *"$work"* ]]
    # shellcheck disable=SC2086
    "$CXX" -std=c++20 $flags "$tree/examples/first.cpp" -o first
    ./first
    dpkg-deb --field libassay-dev_*_all.deb Depends | grep libxtensor-dev
    dpkg-deb --extract libassay-dev_*_all.deb root
    diff -r root/usr/include "$tree/include"
    "$CXX" -std=c++20 -O2 -march=native -Wall -Wextra -Werror -I root/usr/include project/options.cpp -o options
    ./options
    ;;
  *) exit 2 ;;
esac
