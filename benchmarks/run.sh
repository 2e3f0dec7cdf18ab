#!/usr/bin/env bash
# Builds the library, sets up PyTorch and NumPy, and times all three.
# Usage: run.sh [--chip cuda] [--ops] [--only REGEX]
#   --ops  Time each named op, from the rows in ops/, and not the primitives
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
chip=cpu
if [[ ${1:-} == --chip ]]; then chip=$2 && shift 2; fi
script=compare.py program=time_rows
if [[ ${1:-} == --ops ]]; then script=compare_ops.py program=time_ops && shift; fi
"$root/buildnativeoperations.sh" --chip "$chip" --benchmark >&2

exec "$root/benchmarks/python.sh" "$root/benchmarks/$script" "$root/blasbuild/$chip/benchmarks/$program" "$@"
