#!/usr/bin/env bash
# Builds both jars and tests the CUDA one. With no GPU, the tests that need one are skipped, and the rest run over host
# memory. Flags go to the CUDA build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

./buildnativeoperations.sh --jvm
./buildnativeoperations.sh --chip cuda --jvm "$@"
(
  # shellcheck source=cmake/environment.sh
  source cmake/environment.sh
  use_toolchain
  cmake --build blasbuild/cpu --target host_device
)

jars=$PWD/jvm/tests/target/cuda
rm -rf "$jars" jvm/tests/target/client/nd4jx-*
mvn --batch-mode --quiet --file jvm/cuda org.apache.maven.plugins:maven-dependency-plugin:3.7.1:copy-dependencies \
  -DincludeArtifactIds=nd4j-cuda-11.6 -DoutputDirectory="$jars"
cp blasbuild/cuda/jvm/*.jar "$jars"
nvrtc=$(ldd blasbuild/cuda/blas/libnd4jcuda.so | awk '/libnvrtc/ { print $3 }')
mvn --batch-mode --quiet --file jvm/tests test -Dtest=CudaJarTest -Dcuda.libraries="${nvrtc%/*}" \
  -Dcuda.standin="$PWD/blasbuild/cpu/host_device/libnd4jx_nd4jcuda.so"
