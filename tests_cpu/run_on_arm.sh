#!/usr/bin/env bash
# Cross-builds for aarch64 on a Debian x86-64 machine, and runs the tests on NEON under qemu. Flags go to GoogleTest.
# The compiler and qemu come from conda-forge, and the libraries from Debian 14. Nothing is installed on the system.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck source=cmake/environment.sh
source "$root/cmake/environment.sh"
use_toolchain
tools=$(conda_environment arm gxx_linux-aarch64=14 qemu-execve-aarch64)/bin

sysroot=$ND4J_CACHE/debian-arm64
if [[ ! -e $sysroot/.complete ]]; then
  rm -rf "$sysroot"
  mkdir -p "$sysroot"/apt/{lists,archives}/partial
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian forky main" \
    >"$sysroot/apt/sources.list"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Etc::SourceParts=-
    -o "Dir::Etc::SourceList=$sysroot/apt/sources.list" -o "Dir::State=$sysroot/apt" -o "Dir::Cache=$sysroot/apt"
    -o "Dir::State::status=$sysroot/apt/status")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends libc6-dev libstdc++6 libgomp1 zlib1g-dev \
    lib{hwy,sleef,fmt,dnnl,openblas-openmp,lapacke,cli11,zip,gtest,gmock}-dev
  for package in "$sysroot"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$sysroot"; done
  rm -rf "$sysroot/apt"
  ln -sfn usr/lib "$sysroot/lib"
  touch "$sysroot/.complete"
fi

# Debian keeps these apart by architecture, where conda-forge's compiler does not look.
libraries=$sysroot/usr/lib/aarch64-linux-gnu headers=$sysroot/usr/include/aarch64-linux-gnu
export CC=$tools/aarch64-conda-linux-gnu-gcc CXX=$tools/aarch64-conda-linux-gnu-g++ CCACHE_BASEDIR=$root
export CFLAGS="-B$libraries -isystem $headers" CXXFLAGS="-B$libraries -isystem $headers"
export LDFLAGS=-Wl,-rpath-link,$libraries,--allow-shlib-undefined
# The host's folders come last, for flatc and the libraries that are only headers.
export CMAKE_PREFIX_PATH=$sysroot/usr:$CMAKE_PREFIX_PATH

build=$root/blasbuild/arm64
cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$sysroot" -DCMAKE_LIBRARY_ARCHITECTURE=aarch64-linux-gnu \
  -DOPENBLAS_LIBRARY="$libraries/liblapacke.a;$libraries/openblas-openmp/libopenblas.a" \
  -DOPENBLAS_INCLUDE_DIR="$headers/openblas-openmp"
cmake --build "$build" --parallel "${MAKEJ:-$(nproc)}" --target runtests

# By default only the tests of the loops: the rest take hours, or start programs that qemu would not be there to run.
export GTEST_FILTER=${GTEST_FILTER:-'Planner.*:Fusion.*:Accuracy.*:Expressions.*:Functions.*:Promotion.*:Legacy*'}
OMP_WAIT_POLICY=passive "$tools/qemu-execve-aarch64" -cpu neoverse-n1 -L "$sysroot" \
  "$build/tests_cpu/layers_tests/runtests" --gtest_brief=1 "$@"
