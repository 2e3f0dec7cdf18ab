#!/usr/bin/env bash
# Builds the library, sets up PyTorch and NumPy, and times all three.
# Usage: run.sh [--chip cuda] [--ops | --sweep [SEED]] [--scaling] [--only REGEX]
#   --ops      Time each named op, from the rows in ops/, and not the primitives
#   --sweep    Draw the primitives' sizes, dtypes and layouts, by default from a fresh seed
#   --scaling  Time the primitives beside one thread, and not the peers
# Or: run.sh --models, to time whole SameDiff models beside stock, ONNX Runtime and PyTorch
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [[ ${1:-} == --models ]]; then
  models=$root/blasbuild/models
  export ND4J_PEERS="onnx onnxruntime timm transformers"
  "$root/benchmarks/python.sh" "$root/benchmarks/compare_models.py" "$models"
  "$root/jvm/run_tests.sh" --benchmark-graphs "$models"/*
  exec "$root/benchmarks/python.sh" "$root/benchmarks/compare_models.py" "$models" --command "$root/blasbuild/cpu/bin/nd4j"
fi
chip=cpu
if [[ ${1:-} == --chip ]]; then chip=$2 && shift 2; fi
script=compare.py program=time_rows
if [[ ${1:-} == --ops ]]; then script=compare_ops.py program=time_ops && shift; fi
"$root/buildnativeoperations.sh" --chip "$chip" --benchmark >&2

exec "$root/benchmarks/python.sh" "$root/benchmarks/$script" "$root/blasbuild/$chip/benchmarks/$program" "$@"
