#!/usr/bin/env bash
# Builds and runs the tests. Flags that start with --gtest_ go to GoogleTest, the rest to the build script.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_flags=() test_flags=()
for flag in "$@"; do
  if [[ $flag == --gtest_* ]]; then test_flags+=("$flag"); else build_flags+=("$flag"); fi
done

"$root/buildnativeoperations.sh" --tests "${build_flags[@]}"
"$root/blasbuild/cpu/tests_cpu/layers_tests/runtests" --gtest_brief=1 \
  --gtest_output="xml:$root/target/surefire-reports/TEST-cpu-results.xml" "${test_flags[@]}"
