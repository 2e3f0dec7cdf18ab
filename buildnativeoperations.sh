#!/usr/bin/env bash
set -euo pipefail

usage() {
  cat <<'END'
Usage: ./buildnativeoperations.sh [OPTION]... [clean]

Sets up the dependencies and builds blasbuild/<chip>/blas/libnd4j<chip>.so and blasbuild/<chip>/bin/nd4j.
An empty value means the default.

      --demo [FOLDER]         Then train a classifier on FOLDER's MNIST-format files (default: generated data)
      --jvm                   Then build the chip's ND4J backend jar and install it with Maven (needs a JDK and mvn)
  -p, --packaging KIND        Then leave a relocatable package in blasbuild/<chip>: none (default), tgz or deb
      --prefix FOLDER         Then put the package's bin, include and lib in FOLDER
  -t, --tests                 Also build the tests; tests_cpu/run_tests.sh builds and runs them
      --benchmark             Also build the benchmark; benchmarks/run.sh builds and runs it
  -m, --minifier              Also build blasbuild/<chip>/blas/minifier, which lists the ops that models need
  -op, --operations LIST      Keep only these named ops, separated by semicolons (default: all)
  -c, --chip NAME             cpu (default) or cuda
  -v, --chip-version VERSION  CUDA toolkit version (default: 13.0)
  -cc, --compute LIST         CUDA compute capabilities, such as "8.6 9.0" (default: all, 8.0 to 12.0)
  -o, --platform NAME         This machine's: linux-x86_64 or linux-arm64
  -b, --build-type TYPE       release (default) or debug
  -a, --arch NAME             Least CPU to run on: x86-64 (default), avx2, avx512, armv8-a or native.
  -e, --chip-extension NAME   The same. Every build picks its SIMD kernels at run time
  -h, --helper LIST           onednn, cudnn or none, comma-separated (default: onednn,cudnn)
  -l, --libtype TYPE          dynamic (default) or static
  -sa, --sanitize VALUE       OFF (default), ON (address and undefined behaviour) or thread
      --use_lto VALUE         OFF (default) or ON
      --name NAME             Library name (default: nd4j<chip>)
  -j JOBS                     Parallel jobs (default: $MAKEJ, else one for each core)
      --system-dependencies   Use the installed compiler and libraries, not the pinned conda-forge ones
      clean                   Delete blasbuild first
      --help                  Show this text

Downloads and the compiler cache go to $ND4J_CACHE (default: ~/.cache/nd4j).
END
}

refuse() {
  echo "error: $1 (see --help)" >&2
  exit 2
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
declare -A value
demo=false demo_arguments=() jvm=false tests=false benchmark=false minifier=false clean=false pinned=true

while (($#)); do
  flag=$1
  shift
  case $flag in
    --help) usage && exit ;;
    --demo)
      demo=true
      if (($#)) && [[ $1 != -* && $1 != clean ]]; then
        [[ -z $1 || -d $1 ]] || refuse "'$1' is not a folder"
        [[ -z $1 ]] || demo_arguments=("$1")
        shift
      fi
      continue
      ;;
    --jvm) jvm=true && continue ;;
    -t | --tests) tests=true && continue ;;
    --benchmark) benchmark=true && continue ;;
    -m | --minifier) minifier=true && continue ;;
    --system-dependencies) pinned=false && continue ;;
    clean) clean=true && continue ;;
    -j[0-9]*) value[jobs]=${flag#-j} && continue ;;
    -c | --chip) key=chip ;;
    -v | --chip-version) key=chip_version ;;
    -cc | --compute) key=compute ;;
    -o | -platform | --platform) key=platform ;;
    -b | --build-type) key=build_type ;;
    -a | --arch) key=architecture ;;
    -e | --chip-extension) key=extension ;;
    -h | --helper) key=helper ;;
    -l | --libtype) key=libtype ;;
    -sa | --sanitize) key=sanitize ;;
    --use_lto) key=lto ;;
    -op | --operations) key=operations ;;
    -p | --packaging) key=packaging ;;
    --prefix) key=prefix ;;
    --name) key=name ;;
    -j) key='jobs' ;;
    *) refuse "unknown flag '$flag'" ;;
  esac
  (($#)) || refuse "$flag needs a value"
  value[$key]=$1
  shift
done

chip=${value[chip]:-cpu}
[[ $chip == cpu || $chip == cuda ]] || refuse "unsupported chip '$chip'"

compute=${value[compute]:-all}
[[ $compute == all ]] && compute="80 86 89 90 100 120"
[[ $compute =~ ^([0-9]+\.?[0-9][ ,\;]*)+$ ]] || refuse "unknown compute capabilities '$compute'"
compute=${compute//./}
chip_options=()
if [[ $chip == cuda ]]; then
  chip_options=("-DCMAKE_CUDA_ARCHITECTURES=${compute//[ ,]/;}")
fi

case ${value[platform]:-linux}/$(uname -m) in
  linux/* | linux-x86_64/x86_64 | linux-arm64/aarch64) ;;
  *) refuse "cannot build for platform '${value[platform]}' on this machine" ;;
esac

option=${value[build_type]:-release}
case ${option,,} in
  release) build_type=Release ;;
  debug) build_type=Debug ;;
  *) refuse "unknown build type '$option'" ;;
esac

march=
for option in "${value[architecture]:-}" "${value[extension]:-}"; do
  case $option in
    '' | x86-64 | x86_64 | armv8-a) ;;
    avx2) march=x86-64-v3 ;;
    avx512) march=x86-64-v4 ;;
    native) march=native ;;
    *) refuse "unknown architecture or extension '$option'" ;;
  esac
done

onednn=OFF
IFS=, read -ra helpers <<<"${value[helper]:-onednn,cudnn}"
for option in "${helpers[@]}"; do
  case $option in
    onednn) onednn=ON ;;
    cudnn | none) ;;
    *) refuse "unsupported helper '$option'" ;;
  esac
done

case ${value[libtype]:-dynamic} in
  dynamic) shared=ON ;;
  static) shared=OFF ;;
  *) refuse "unknown library type '${value[libtype]}'" ;;
esac

option=${value[sanitize]:-OFF}
case ${option,,} in
  off) sanitizers= ;;
  on) sanitizers=address,undefined ;;
  thread) sanitizers=thread ;;
  *) refuse "unknown sanitize value '$option'" ;;
esac

option=${value[lto]:-OFF}
case ${option,,} in
  on | off) lto=${option^^} ;;
  *) refuse "unknown LTO value '$option'" ;;
esac

name=${value[name]:-nd4j$chip}
[[ $name =~ ^[[:alnum:]_][[:alnum:]_.+-]*$ ]] || refuse "'$name' cannot be a library name"

jobs=${value[jobs]:-${MAKEJ:-$(nproc)}}
[[ $jobs =~ ^[1-9][0-9]*$ ]] || refuse "the job count must be a positive number, not '$jobs'"

if $jvm; then
  [[ $shared == ON && -z $sanitizers ]] || refuse "--jvm needs a dynamic library without sanitizers"
  type -P mvn >/dev/null || refuse "--jvm needs Maven and a JDK of version 11 or later, but mvn is not on the PATH"
fi

packaging=${value[packaging]:-none} prefix=${value[prefix]:-}
[[ $packaging =~ ^(none|tgz|deb)$ ]] || refuse "unsupported packaging '$packaging'"
[[ $packaging != deb ]] || type -P dpkg-deb >/dev/null || refuse "--packaging deb needs dpkg-deb"
if [[ $packaging != none || -n $prefix ]] && [[ $shared == OFF || -n $sanitizers || $pinned == false ]]; then
  refuse "--packaging and --prefix need a dynamic library, the pinned dependencies and no sanitizers; use cmake --install"
fi

operations=${value[operations]:-}
if [[ -n $operations ]] && { $tests || $minifier; }; then refuse "the tests and the minifier need all operations"; fi

if $clean; then rm -rf "$root/blasbuild"; fi
if $pinned; then
  # shellcheck source=cmake/environment.sh
  source "$root/cmake/environment.sh"
  use_toolchain
  if [[ $chip == cuda ]]; then use_cuda_toolkit "${value[chip_version]:-13.0}"; fi
  export CCACHE_BASEDIR=$root
fi

build=$root/blasbuild/$chip
# CMake remembers the first folder, compiler and libraries that it saw, so other ones need a fresh start.
setup="$root ${CXX:-} ${CMAKE_PREFIX_PATH:-} ${LDFLAGS:-}"
if [[ -e $build/setup.txt && $(<"$build/setup.txt") != "$setup" ]]; then rm -rf "$build"; fi
mkdir -p "$build"
echo "$setup" >"$build/setup.txt"

targets=(nd4j nd4j_command)
if $benchmark; then targets+=(time_rows time_ops); fi
if $tests; then targets+=(runtests time_rows time_ops); fi
if $tests && [[ $chip == cpu ]]; then targets+=(reduced_library); fi
if $minifier; then targets+=(minifier); fi
if $demo; then targets+=(train_classifier); fi

cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_BUILD_TYPE=$build_type -DBUILD_SHARED_LIBS=$shared \
  -DCMAKE_INTERPROCEDURAL_OPTIMIZATION="$lto" -DND4J_LIBRARY_NAME="$name" -DCMAKE_INSTALL_LIBDIR:PATH=lib \
  -DND4J_CHIP="$chip" "${chip_options[@]}" -DND4J_MARCH=$march -DND4J_ONEDNN=$onednn \
  -DND4J_SANITIZERS=$sanitizers -DND4J_WARNINGS_AS_ERRORS="${CI:-OFF}" -UND4J_OP_SELECTION
if [[ -n $operations ]]; then
  # Only the whole library knows which files define the ops. The smaller one links the same objects.
  cmake --build "$build" --parallel "$jobs" --target minifier
  "$build/blas/minifier" --operations "$operations" -o "$build/selected_ops" >/dev/null
  cmake -S "$root" -B "$build" --log-level=WARNING -DND4J_OP_SELECTION="$build/selected_ops.h"
fi
cmake --build "$build" --parallel "$jobs" --target "${targets[@]}"
# The library needs a newer C++ runtime than a system compiler may bring. Here, a program's -L and -rpath find it.
if $pinned; then ln -sf "$ND4J_TOOLCHAIN"/lib/libstdc++.so{,.6} "$build/blas"; fi

if [[ $packaging != none || -n $prefix ]]; then
  # shellcheck source=cmake/packaging.sh
  source "$root/cmake/packaging.sh"
  if [[ -n $prefix ]]; then install_relocatable "$build" "$name" "$chip" "$prefix"; fi
  if [[ $packaging != none ]]; then make_package "$build" "$name" "$chip" "$packaging"; fi
fi
if $jvm; then
  project=$root/jvm
  if [[ $chip == cuda ]]; then project+=/cuda; fi
  mvn --batch-mode --quiet --file "$project" install -Dengine.library="$build/blas/lib$name.so"
  rm -rf "$build/jvm"
  mkdir "$build/jvm"
  cp "$project"/target/nd4jx-"$chip"-*.jar "$build/jvm"
  echo "Installed dev.nd4jx:nd4jx-$chip, and left a copy in $build/jvm"
fi
if $demo; then exec "$build/examples/train_classifier" "${demo_arguments[@]}"; fi
