#!/usr/bin/env bash
# Builds and runs the tests. Flags that start with --gtest_ go to GoogleTest, the rest to the build script.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_flags=() test_flags=() chip=cpu previous=
for flag in "$@"; do
  if [[ $flag == --gtest_* ]]; then test_flags+=("$flag"); else build_flags+=("$flag"); fi
  if [[ $previous == -c || $previous == --chip ]]; then chip=${flag:-cpu}; fi
  previous=$flag
done

"$root/buildnativeoperations.sh" --tests "${build_flags[@]}"
# Threads that spin while they wait make the tests many times slower on a busy machine.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}
"$root/blasbuild/$chip/tests_cpu/layers_tests/runtests" --gtest_brief=1 \
  --gtest_output="xml:$root/target/surefire-reports/TEST-$chip-results.xml" "${test_flags[@]}"
