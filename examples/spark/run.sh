#!/usr/bin/env bash
# Starts a Spark master and two workers on loopback, submits TrainOnSpark, and stops them. Logs stay in target/logs.
# First install the backend jar: ./buildnativeoperations.sh --jvm
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

rm -rf target/{application,spark,logs}
mvn --batch-mode --quiet package

export SPARK_HOME=$PWD/target/spark SPARK_SCALA_VERSION=2.12 SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1
export SPARK_LOCAL_DIRS=$SPARK_HOME/scratch
mkdir -p target/logs
cd target
spark=(java -cp "$SPARK_HOME/jars/*")
# Spark's own launcher gives executors the options that Java 17 needs. These are the rest's.
for package in java.lang java.lang.invoke java.nio java.util sun.nio.ch; do
  spark+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

servers=()
trap 'kill "${servers[@]}" 2>/dev/null; wait' EXIT

# start NAME TEXT CLASS [ARGUMENT]...: returns once the server has logged the text. Port 0 is any free one.
start() {
  local log=logs/$1.log
  : >"$log"
  "${spark[@]}" -Xmx512m "org.apache.spark.deploy.$3" --host 127.0.0.1 --port 0 --webui-port 0 "${@:4}" >>"$log" 2>&1 &
  servers+=($!)
  for _ in {1..120}; do
    if grep -q "$2" "$log"; then return; fi
    kill -0 "${servers[-1]}" 2>/dev/null || break
    sleep 1
  done
  echo "error: $1 did not start; see $PWD/$log" >&2
  exit 1
}

start master 'elected leader' master.Master
master=$(grep -om1 'spark://127.0.0.1:[0-9]*' logs/master.log)
for worker in worker1 worker2; do
  start $worker 'Successfully registered' worker.Worker --cores 1 --memory 1g --work-dir "$PWD/logs/$worker" "$master"
done

# Each executor has one core, so the engine gets one thread there.
jars=("$PWD"/application/*.jar)
"${spark[@]}" org.apache.spark.deploy.SparkSubmit --master "$master" --class TrainOnSpark \
  --jars "$(IFS=, && echo "${jars[*]}")" --conf spark.executorEnv.OMP_NUM_THREADS=1 --conf spark.ui.enabled=false \
  --conf spark.cores.max=2 --conf spark.scheduler.minRegisteredResourcesRatio=1 --conf spark.locality.wait=0 \
  --conf spark.scheduler.maxRegisteredResourcesWaitingTime=300s spark-dl4j-1.jar 2>logs/driver.log || {
  tail -n 30 logs/driver.log >&2
  exit 1
}
