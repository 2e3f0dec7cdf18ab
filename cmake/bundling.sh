# shellcheck shell=bash
# Ships a binary with the libraries that it loads. The packages and the jars share this.

# shellcheck source=cmake/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"

# A host may have loaded the system's older libstdc++, or a libgomp of its own, so ours go by other names.
private_name() { echo "libnd4jx_${1#lib}"; }

# needed_libraries BINARY: prints the name and path of all that it loads, glibc and NVIDIA's libraries aside.
needed_libraries() {
  ldd "$1" | awk '$2 == "=>" { name = $1; sub(/^[^>]*> /, ""); sub(/ \(0x.*/, ""); print name, $0 }' |
    grep -Ev '^(lib(c|m|dl|rt|pthread|mvec|resolv|util)\.so|/|ld-linux|lib(nv|cublas|cusolver|cusparse|cudnn))'
}

# relocate FILE RPATH [OLD_NAME NEW_NAME]...: strips a binary, and renames the libraries that it loads.
relocate() {
  local file=$1 rpath=$2 renames=()
  shift 2
  while (($#)); do renames+=(--replace-needed "$1" "$2") && shift 2; done
  "$("${CXX:-c++}" -print-prog-name=strip)" --strip-unneeded "$file"
  patchelf "${renames[@]}" "$file"
  # Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH.
  patchelf --force-rpath --set-rpath "$rpath" "$file"
}

# bundle_library SOURCE COPY [OLD_NAME NEW_NAME]...
bundle_library() {
  install -m 755 "$1" "$2"
  relocate "$2" "\$ORIGIN" "${@:3}"
  patchelf --set-soname "${2##*/}" "$2"
}

# write_licences FOLDER CHIP [LIBRARY]...: for those libraries, and for what is compiled into ours.
write_licences() {
  local folder=$1 chip=$2 library record package records=()
  mkdir -p "$folder"
  cp "$(dirname "${BASH_SOURCE[0]}")/../LICENSE" "$folder"
  if [[ -z ${ND4J_TOOLCHAIN:-} ]]; then
    echo "warning: the system's libraries were bundled without their licences; add those before you distribute" >&2
    return
  fi

  for library in "${@:3}"; do
    library=$(realpath "$library")
    records+=("$(grep -lF "\"lib/${library##*/}\"" "$ND4J_TOOLCHAIN"/conda-meta/*.json)")
  done
  local compiled_in=(cli11 dlpack flatbuffers libopenblas) prefixes prefix
  if [[ $chip == cuda ]]; then compiled_in=(cli11 dlpack flatbuffers cccl cuda-cudart-static); fi
  IFS=: read -ra prefixes <<<"$CMAKE_PREFIX_PATH:${CUDACXX:+${CUDACXX%/bin/*}}"
  for package in "${compiled_in[@]}"; do
    for prefix in "${prefixes[@]}"; do
      for record in "$prefix/conda-meta/$package"-[0-9]*.json; do [[ ! -e $record ]] || records+=("$record"); done
    done
  done

  {
    echo "The engine is under the licence in LICENSE. It comes with these conda-forge packages, whose recipes at"
    echo "https://github.com/conda-forge name their sources. Shared libraries are renamed and stripped, and otherwise"
    printf 'unchanged. Each package has a folder here with its licence.\n\n'
    printf '%s\n' "${records[@]}" | sort -u | while read -r record; do
      package=$(basename "$record" .json)
      cp -rT "${record%/conda-meta/*}/licences/$package" "$folder/$package"
      echo "$package: $(conda_field license "$record")"
    done
  } >"$folder/NOTICE"
  # GCC's packages hold only their exception to the GPL. Its libquadmath is under the LGPL.
  cp "$ND4J_TOOLCHAIN/share/man/man7/gpl.7" "$folder/GPL-3.0.man"
  cp "$("$CXX" -print-sysroot)/usr/share/licenses/glibc/COPYING.LIB" "$folder/LGPL-2.1"
}
