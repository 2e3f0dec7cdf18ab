#!/usr/bin/env bash
# Builds the backend jar, and tests it beside the stock backend. Other arguments go to Maven, such as -Dtest=BlasTest.
#   --compare [PATTERN]    Only print how the cases whose names match differ from stock
#   --benchmark [PART]...  Only time both backends. Parts: start small large MLP LENET LSTM
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

../buildnativeoperations.sh --jvm
rm -f tests/target/client/nd4jx-*

# program CLASS [ARGUMENT]...
program() { exec java -cp 'tests/target/classes:tests/target/client/*' "dev.nd4jx.tests.$1" "${@:2}"; }
maven() { mvn --batch-mode --quiet --file tests "$@"; }

case ${1:-} in
  --compare)
    maven process-classes
    program Differential "${@:2}"
    ;;
  --benchmark)
    maven process-classes
    if [[ $(uname -m) == x86_64 ]]; then
      maven dependency:copy -Dartifact=org.nd4j:nd4j-native:1.0.0-M2.1:jar:linux-x86_64-onednn-avx2 \
        -DoutputDirectory=target/stock-onednn
    fi
    unset OMP_NUM_THREADS OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
    program Benchmark "${@:2}"
    ;;
  *) maven test "$@" ;;
esac
