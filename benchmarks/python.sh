#!/usr/bin/env bash
# Sets up PyTorch, NumPy and the packages in $ND4J_PEERS, and runs Python with the arguments given.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=cmake/environment.sh
source "$root/cmake/environment.sh"
python=$(conda_environment peers python=3.13 pip)/bin/python
read -ra more <<<"${ND4J_PEERS:-}"
"$python" -m pip install --quiet --upgrade --root-user-action=ignore torch numpy "${more[@]}" >&2

# These pin OpenBLAS to older, slower kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec "$python" "$@"
