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

# shellcheck source=cmake/environment.sh
source "$root/cmake/environment.sh"
python=$(conda_environment peers python=3.13 pip)/bin/python
"$python" -m pip install --quiet --upgrade --root-user-action=ignore torch numpy >&2

# These pin OpenBLAS to older, slower kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec "$python" "$root/benchmarks/$script" "$root/blasbuild/$chip/benchmarks/$program" "$@"
