# shellcheck shell=bash
# Builds of the library by Clang, which has libFuzzer. Sourced from the checkout's root.

# shellcheck source=cmake/environment.sh
source cmake/environment.sh

# configure_instrumented FOLDER SANITIZERS
# Also sets CXX, CXXFLAGS and LDFLAGS for programs that link to that build.
configure_instrumented() {
  local clang
  use_toolchain
  clang=$(conda_environment fuzz clang-22 compiler-rt22 llvm-openmp=22 llvm-tools-22)
  CXXFLAGS="--gcc-toolchain=$ND4J_TOOLCHAIN --sysroot=$("$CXX" -print-sysroot) -w"
  CXXFLAGS+=" -fsanitize-coverage-ignorelist=$PWD/fuzz/unguided.txt"
  LDFLAGS="-B$ND4J_TOOLCHAIN/$(uname -m)-conda-linux-gnu/bin -shared-libsan -L$clang/lib $LDFLAGS"
  LDFLAGS+=,-rpath,$clang/lib,-rpath-link,$clang/lib,-rpath,$clang/lib/clang/22/lib/linux
  export CC=$clang/bin/clang-22 CXX=$clang/bin/clang++-22 CFLAGS=$CXXFLAGS CXXFLAGS LDFLAGS CCACHE_BASEDIR=$PWD
  export ASAN_SYMBOLIZER_PATH=$clang/bin/llvm-symbolizer-22
  cmake -S . -B "$1" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DND4J_SANITIZERS="$2"
}
