#!/usr/bin/env bash
# Builds the JNI library, and puts it among the jar's resources with the engine and all that they load, glibc and
# NVIDIA's libraries aside. Usage, in the jar's project: bundle_libraries.sh ENGINE_LIBRARY JAVA_HOME CLASS_PATH [CHIP]
set -euo pipefail
engine=$1 java_home=$2 class_path=$3 chip=${4:-cpu}
jvm=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

platform=linux-$(uname -m | sed s/aarch64/arm64/)
bundle=target/classes/dev/nd4jx/$chip/$platform
work=target/jni
rm -rf "$bundle" "$work"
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

# A JVM may have loaded the system's older libstdc++, and a host its own libgomp, so ours go by other names.
private_name() { echo "libnd4jx_${1#lib}"; }
renames=()
while read -r name _ path _; do
  libraries[$name]=$path
  renames+=(--replace-needed "$name" "$(private_name "$name")")
done < <(ldd $work/libjni.so | grep ' => ' |
  grep -Ev '^\s*(lib(c|m|dl|rt|pthread|mvec|resolv|util)\.so|/|ld-linux|lib(nv|cublas|cusolver|cusparse|cudnn))')

for name in "${!libraries[@]}"; do
  copy=$bundle/$(private_name "$name")
  "$("${CXX:-c++}" -print-prog-name=strip)" --strip-unneeded "${libraries[$name]}" -o "$copy"
  patchelf "${renames[@]}" "$copy"
  patchelf --set-soname "${copy##*/}" "$copy"
  # Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH.
  patchelf --force-rpath --set-rpath "\$ORIGIN" "$copy"
done
(cd "$bundle" && printf '%s\n' lib* >contents.txt)
