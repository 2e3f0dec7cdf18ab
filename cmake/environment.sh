# shellcheck shell=bash
# Pinned conda-forge environments in the user's cache folder. Sourced by the build, test and CI scripts.

ND4J_CACHE=${ND4J_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nd4j}

# conda_field KEY RECORD: a text field of one of the files in an environment's conda-meta.
conda_field() { sed -n "s/^ *\"$1\": *\"\(.*\)\",\{0,1\}$/\1/p" "$2" | head -n 1; }

# Most packages leave their licences in conda's download cache, which may be emptied later.
keep_licences() (
  flock 9
  [[ -d $1/licences ]] && exit
  mkdir -p "$1/licences.new"
  for record in "$1"/conda-meta/*.json; do
    for texts in "$(conda_field extracted_package_dir "$record")"/{info,share}/licenses; do
      [[ ! -d $texts ]] || cp -RLT "$texts" "$1/licences.new/$(basename "$record" .json)" || exit
    done
  done
  mv "$1/licences.new" "$1/licences"
) 9>"$1.lock"

# conda_environment NAME [CREATE_OPTION | PACKAGE]...
# Prints the environment's folder, after creating it if need be. Changing a pin gives a new folder.
conda_environment() {
  local name=$1 conda prefix
  shift
  prefix=$ND4J_CACHE/$name-$(cksum <<<"$*" | cut -d' ' -f1)
  if [[ ! -e $prefix/.complete ]]; then
    conda=$(type -P micromamba || type -P mamba || type -P conda) || {
      echo "error: the dependencies come from conda-forge, but none of micromamba, mamba and conda is on the PATH." >&2
      echo "Install one (https://mamba.readthedocs.io), or build with --system-dependencies." >&2
      return 1
    }
    mkdir -p "$ND4J_CACHE"
    (
      flock 9
      [[ -e $prefix/.complete ]] && exit
      echo "Setting up $name in $prefix (once)"
      rm -rf "$prefix"
      "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" &&
        touch "$prefix/.complete"
    ) >&2 9>"$prefix.lock" || return 1
  fi
  [[ -d $prefix/licences ]] || keep_licences "$prefix" || return 1
  echo "$prefix"
}

# Puts the pinned compiler, build tools and libraries where CMake finds them.
use_toolchain() {
  local machine platform=linux-64 openblas flatbuffers dlpack
  machine=$(uname -m)
  [[ $machine == aarch64 ]] && platform=linux-aarch64
  export ND4J_TOOLCHAIN
  ND4J_TOOLCHAIN=$(conda_environment toolchain "gxx_$platform=14" "sysroot_$platform=2.28" '_openmp_mutex=*=*gnu' \
    'onednn=3.13=omp*' libhwy=1.4 sleef=3.9 fmt=12 cli11=2 libzip=1 zlib=1 gtest=1 libgfortran5 \
    cmake=4 ninja=1 ccache=4 patchelf) || return 1
  # On its own, because its package would swap libgomp for LLVM's OpenMP, which spins for 200 ms when idle.
  openblas=$(conda_environment openblas --no-deps 'openblas=0.3.34=openmp*' 'libopenblas=0.3.34=openmp*') || return 1
  flatbuffers=$(conda_environment flatbuffers flatbuffers=25) || return 1
  dlpack=$(conda_environment dlpack --no-deps dlpack=1) || return 1
  export PATH=$ND4J_TOOLCHAIN/bin:$PATH
  export CMAKE_PREFIX_PATH=$ND4J_TOOLCHAIN:$openblas:$flatbuffers:$dlpack
  export CC=$ND4J_TOOLCHAIN/bin/$machine-conda-linux-gnu-gcc CXX=$ND4J_TOOLCHAIN/bin/$machine-conda-linux-gnu-g++
  export LDFLAGS=-Wl,-rpath,$ND4J_TOOLCHAIN/lib,-rpath-link,$ND4J_TOOLCHAIN/lib
  export CMAKE_GENERATOR=Ninja CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=${CCACHE_DIR:-$ND4J_CACHE/ccache} CCACHE_NOHASHDIR=1
}

# use_cuda_toolkit VERSION, after use_toolchain.
use_cuda_toolkit() {
  local toolkit libraries
  toolkit=$(conda_environment cuda "cuda-version=$1" cuda-nvcc-tools cuda-nvcc-impl cuda-nvrtc-dev cuda-cudart-dev \
    cuda-cudart-static cuda-driver-dev cuda-cccl libcublas-dev libcusolver-dev libcudnn-dev) || return 1
  libraries=$toolkit/lib
  export CUDACXX=$toolkit/bin/nvcc CUDAHOSTCXX=$CXX CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  export LDFLAGS=$LDFLAGS,-rpath,$libraries,-rpath-link,$libraries
}
