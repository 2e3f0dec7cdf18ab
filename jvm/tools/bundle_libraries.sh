#!/usr/bin/env bash
# Builds the JNI library, and puts it among the jar's resources with the engine and all that they load, glibc and
# NVIDIA's libraries aside. Usage, in the jar's project: bundle_libraries.sh ENGINE_LIBRARY JAVA_HOME CLASS_PATH [CHIP]
set -euo pipefail
engine=$1 java_home=$2 class_path=$3 chip=${4:-cpu}
jvm=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=cmake/bundling.sh
source "$jvm/../cmake/bundling.sh"

platform=linux-$(uname -m | sed s/aarch64/arm64/)
bundle=target/classes/dev/nd4jx/$chip/$platform
licences=target/classes/META-INF/licenses/nd4jx-$chip
work=target/jni
rm -rf "$bundle" "$licences" "$work"
mkdir -p "$bundle" "$work"

"$java_home/bin/java" -cp "$class_path" org.bytedeco.javacpp.tools.Builder -cp target/classes -nocompile -d $work \
  -o jnind4jx dev.nd4jx.engine.Engine dev.nd4jx.engine.NativeOpsBinding >$work/javacpp.log 2>&1 || {
  cat $work/javacpp.log
  exit 1
}

# build_library NAME SOURCE...
build_library() {
  local source objects=()
  for source in "${@:2}"; do
    objects+=("$work/${source##*/}.o")
    ${CMAKE_CXX_COMPILER_LAUNCHER:-} "${CXX:-c++}" -std=c++20 -O2 -fPIC -fvisibility=hidden -I"$jvm/../include" \
      -I"$jvm/src/main/cpp" -isystem "$java_home/include" -isystem "$java_home/include/linux" -c "$source" \
      -o "${objects[-1]}"
  done
  libraries[$1]=$work/$1
  # shellcheck disable=SC2086 # LDFLAGS is a list.
  "${CXX:-c++}" -shared ${LDFLAGS:-} "${objects[@]}" "$engine" -Wl,-rpath,"$(dirname "$engine")",--no-undefined \
    -ldl -pthread -o "$work/$1"
}
declare -A libraries
build_library libjni.so "$work"/*.cpp "$jvm"/src/main/cpp/*.cpp
if [[ $chip == cuda ]]; then build_library libprobe.so src/main/cpp/probe.cpp; fi

renames=() third_party=()
while read -r name path; do
  # In a jar the engine needs no version: it only ever meets the JNI library that it was built with.
  if [[ $path -ef $engine ]]; then own=${engine##*/}; else own=$name third_party+=("$path"); fi
  libraries[$own]=$path
  renames+=("$name" "$(private_name "$own")")
done < <(needed_libraries $work/libjni.so)

for name in "${!libraries[@]}"; do
  bundle_library "${libraries[$name]}" "$bundle/$(private_name "$name")" "${renames[@]}"
done
write_licences "$licences" "$chip" "${third_party[@]}"
(cd "$bundle" && printf '%s\n' lib* >contents.txt)
