#!/usr/bin/env bash
# Uses the library as an outsider would: in a temporary folder, with the system's compilers and no conda environment.
# Usage: check_installs.sh [CASE]...   The default is all of them.
#   tgz       The archive, moved: its command, pkg-config from C, find_package, its needs of glibc, and its licences
#   deb       The package, unpacked but not installed
#   openblas  A host with the system's OpenBLAS and OpenMP (needs libopenblas-dev)
#   maven     The jar in a fresh Maven project
#   dlpack    NumPy and PyTorch
#   fetch     FetchContent, of the last commit
#   static    A static build of the last commit, installed and found with the pinned compiler
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/blasbuild/cpu
expected='[[5, 4, 0]]'
# shellcheck source=cmake/environment.sh
source "$root/cmake/environment.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/examples/installed/." "$work"
cd "$work"
(use_toolchain && PATH=${CMAKE_PREFIX_PATH//://bin:}/bin flatc --binary "$root/blas/graph/format/graph.fbs" model.json)
mv model.bin model.fb

fail() { echo "FAILED: $1" >&2 && exit 1; }
quietly() { "$@" >log.txt 2>&1 || { tail -n 40 log.txt >&2 && fail "$*"; }; }

# prints TEXT COMMAND...
prints() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || fail "'${*:2}' should print '$1', but gave: $output"
}

# cmake_project SOURCE BUILD [OPTION]...
cmake_project() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2"
  prints "$expected" env -i "$2/run_model"
  # Exceptions must cross from the library's C++ runtime to the program's.
  prints "model.fb" env -i --chdir=/ "$work/$2/run_model"
}

unpack_tgz() {
  prefix=$work/moved
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  if [[ -e $prefix ]]; then return; fi
  quietly "$root/buildnativeoperations.sh" --packaging tgz
  tar --extract --file "$(sed -n 's/^Wrote //p' log.txt)"
  mv nd4j-cpu-* "$prefix"
}

# check_prefix PREFIX
check_prefix() {
  prints "100.0%" env -i "$1/bin/nd4j" bench model.fb --shape x=1x2 --seconds 0.01
  local flags binaries=("$1"/bin/* "$1"/lib/*.so "$1"/lib/nd4j/*.so*)
  read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs nd4j)
  cc -std=c11 -Wall -Werror run_model.c "${flags[@]}" -o run_model
  prints "$expected" env -i ./run_model
  prints "[libnd4jcpu.so.0.1]" readelf --dynamic run_model

  [[ $(readelf --dynamic "${binaries[@]}" && ldd "${binaries[@]}") != *"$ND4J_CACHE"* ]] || fail "it needs the toolchain"
  [[ $(readelf --version-info "${binaries[@]}" | grep -o 'GLIBC_[0-9A-Z._]*' | cat - <(echo GLIBC_2.28) | sort -V |
    tail -n 1) == GLIBC_2.28 ]] || fail "it needs more than glibc 2.28"
  prints "onednn-" cat "$1/lib/nd4j/licenses/NOTICE"
  prints "The OpenBLAS Project" cat "$1"/lib/nd4j/licenses/libopenblas-*/LICENSE
}

case_tgz() {
  unpack_tgz
  [[ $(cd "$prefix" && echo *) == "bin include lib" ]] || fail "the archive has other folders"
  check_prefix "$prefix"
  cmake_project . found -DCMAKE_PREFIX_PATH="$prefix"
}

case_deb() {
  quietly "$root/buildnativeoperations.sh" --packaging deb
  dpkg-deb --extract "$(sed -n 's/^Wrote //p' log.txt)" unpacked
  check_prefix "$work/unpacked/usr"
}

case_openblas() {
  unpack_tgz
  local flags order
  # Whichever comes first wins any symbol that both export.
  for order in "nd4j openblas" "openblas nd4j"; do
    read -ra flags < <(pkg-config --cflags --libs "$order")
    c++ -std=c++20 -fopenmp beside_openblas.cpp "${flags[@]}" -o beside_openblas
    prints "$expected" env -i OMP_WAIT_POLICY=passive ./beside_openblas
  done
}

case_maven() {
  quietly "$root/buildnativeoperations.sh" --jvm
  prints $'Nd4jxCpuBackend\n'"$expected" mvn --batch-mode --quiet --file maven compile exec:java
  prints "META-INF/licenses/nd4jx-cpu/NOTICE" jar tf "$build"/jvm/*.jar
}

case_dlpack() {
  unpack_tgz
  prints "made the round trip" "$root/benchmarks/python.sh" "$root/examples/exchange_tensors.py" \
    "$prefix/lib/libnd4jcpu.so"
}

case_fetch() {
  cmake_project fetched fetching -DND4J_REPOSITORY="file://$root" -DND4J_COMMIT="$(git -C "$root" rev-parse HEAD)"
}

case_static() (
  git clone --quiet "$root" clone
  quietly clone/buildnativeoperations.sh --libtype static
  use_toolchain
  quietly cmake --install clone/blasbuild/cpu --prefix "$work/static"
  rm -rf clone
  cmake_project . linked -Dnd4j_ROOT="$work/static"
  [[ $(ldd linked/run_model) != *libnd4j* ]] || fail "the program loads a shared library"
)

(($#)) || set -- tgz deb openblas maven dlpack fetch static
for name in "$@"; do
  declare -F "case_$name" >/dev/null || fail "there is no case '$name'"
  "case_$name"
  echo "Install check passed: $name"
done
