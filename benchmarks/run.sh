#!/usr/bin/env bash
# Builds the library, sets up PyTorch and NumPy, and times all three.
# Usage: run.sh [--chip cuda] [--only REGEX]
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
chip=cpu
if [[ ${1:-} == --chip ]]; then chip=$2 && shift 2; fi
"$root/buildnativeoperations.sh" --chip "$chip" --benchmark >&2

# shellcheck source=cmake/environment.sh
source "$root/cmake/environment.sh"
python=$(conda_environment peers python=3.13 pip)/bin/python
"$python" -m pip install --quiet --upgrade --root-user-action=ignore torch numpy >&2

# These pin OpenBLAS to older, slower kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec "$python" "$root/benchmarks/compare.py" "$root/blasbuild/$chip/benchmarks/time_rows" "$@"
