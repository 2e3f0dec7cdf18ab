#!/usr/bin/env bash
# fuzz/run.sh SECONDS [TARGET]...
# Fuzzes npy, npz, graph and shape_info, or those named, for that long each. The first finding stops it. Its input is
# left in blasbuild/fuzz/findings, and `blasbuild/fuzz/TARGET FILE` runs it again.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

seconds=${1:?usage: fuzz/run.sh SECONDS [TARGET]...}
shift
(($# > 0)) || set -- npy npz graph shape_info
build=$PWD/blasbuild/fuzz

# The ordinary build's tests write the seeds.
./buildnativeoperations.sh --tests
mkdir -p "$build"/{findings,corpus/{npy,npz,graph,shape_info}}
env -C "$build/corpus" "$PWD/blasbuild/cpu/tests_cpu/layers_tests/runtests" --gtest_brief=1 \
  --gtest_also_run_disabled_tests --gtest_filter='DISABLED_FuzzSeeds.*'

# shellcheck source=fuzz/environment.sh
source fuzz/environment.sh
configure_instrumented "$build" address,undefined,fuzzer-no-link
cmake --build "$build" --target nd4j

for target; do
  # shellcheck disable=SC2086 # The flags are lists.
  "$CXX" $CXXFLAGS -std=c++20 -O1 -g1 -fsanitize=address,undefined,fuzzer -fno-sanitize-recover=all -Iinclude \
    "fuzz/$target.cpp" $LDFLAGS -L"$build/blas" -Wl,-rpath,"$build/blas" -lnd4jcpu -ldl -o "$build/$target"
  "$build/$target" "$build/corpus/$target" -max_total_time="$seconds" -max_len=4096 -len_control=0 -timeout=60 -close_fd_mask=1 \
    -artifact_prefix="$build/findings/$target-"
done
