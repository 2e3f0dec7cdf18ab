#!/usr/bin/env bash
# Builds the CUDA library and runs the tests on it. With no GPU, those that need one are skipped.
exec "$(dirname "${BASH_SOURCE[0]}")/../tests_cpu/run_tests.sh" --chip cuda "$@"
