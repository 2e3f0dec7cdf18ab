#!/usr/bin/env bash
# Builds the backend jar, and tests it beside the stock backend. Other arguments go to Maven, such as -Dtest=BlasTest.
#   --compare [PATTERN]    Only print how the cases whose names match differ from stock
#   --benchmark [PART]...  Only time both backends, and PyTorch.
#                          Parts: start small large MLP LENET LSTM RESNET TRANSFORMER WORD2VEC
#   --benchmark-ops [PATTERN]       Only time the named ops of benchmarks/ops on both backends
#   --benchmark-graphs FOLDER...    Only time SameDiff models on both backends; benchmarks/run.sh --models calls this
#   --soak [MINUTES]                Only check that memory stays flat under ever-changing shapes, by default for 10
#   --conformance FOLDER [PATTERN]  Only import and run TensorFlow graphs, and compare with their recorded results
#   --conformance-saved FOLDER [PATTERN]  The same, but save each graph and have the nd4j command run the file
set -euo pipefail
folder=$(realpath -m -- "${2:-.}")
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
  --soak)
    maven process-classes
    # With a heap of fixed size, all growth is native.
    JAVA_TOOL_OPTIONS='-Xms256m -Xmx256m -XX:+AlwaysPreTouch' program Soak "${2:-10}"
    ;;
  --conformance | --conformance-saved)
    options=()
    if [[ $1 == *saved ]]; then options=("-Dcommand=$PWD/../blasbuild/cpu/bin/nd4j"); fi
    rm -f conformance/target/dependency/nd4jx-*
    mvn --batch-mode --quiet --file conformance process-classes
    exec java "${options[@]}" -cp 'conformance/target/classes:conformance/target/dependency/*' dev.nd4jx.conformance.Conformance \
      "$folder" "${@:3}"
    ;;
  --benchmark | --benchmark-ops | --benchmark-graphs)
    maven process-classes
    if [[ $(uname -m) == x86_64 ]]; then
      maven dependency:copy -Dartifact=org.nd4j:nd4j-native:1.0.0-M2.1:jar:linux-x86_64-onednn-avx2 \
        -DoutputDirectory=target/stock-onednn
    fi
    unset OMP_NUM_THREADS OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
    if [[ $1 == --benchmark-ops ]]; then program OpBenchmark "$PWD/../benchmarks/ops" "${@:2}"; fi
    if [[ $1 == --benchmark-graphs ]]; then program GraphBenchmark "${@:2}"; fi
    program Benchmark "${@:2}"
    ;;
  *) maven test "$@" ;;
esac
