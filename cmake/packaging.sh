# shellcheck shell=bash
# Relocatable installs, and archives of them. Sourced by the build script, after use_toolchain.

# shellcheck source=cmake/bundling.sh
source "$(dirname "${BASH_SOURCE[0]}")/bundling.sh"

# install_relocatable BUILD LIBRARY_NAME CHIP PREFIX
install_relocatable() (
  local built=$1/blas/lib$2.so destination=$4 needed path renames=()
  local -A libraries
  # On its own first, so that a program that has the old files open keeps them, and nothing else in PREFIX is touched.
  staged=$(mktemp -d "$1/staged.XXXXXX")
  trap 'rm -rf "$staged"' EXIT
  cmake --install "$1" --prefix "$staged" >/dev/null
  while read -r needed path; do
    libraries[$needed]=$path
    renames+=("$needed" "$(private_name "$needed")")
  done < <(needed_libraries "$built")

  write_licences "$staged/lib/nd4j/licenses" "$3" "${libraries[@]}"
  for needed in "${!libraries[@]}"; do
    bundle_library "${libraries[$needed]}" "$staged/lib/nd4j/$(private_name "$needed")" "${renames[@]}"
  done
  relocate "$(realpath "$staged/lib/lib$2.so")" "\$ORIGIN/nd4j" "${renames[@]}"
  relocate "$staged/bin/nd4j" "\$ORIGIN/../lib:\$ORIGIN/../lib/nd4j" "${renames[@]}"
  chmod -R go=rX "$staged"
  mkdir -p "$destination"
  cp -RP --remove-destination "$staged"/* "$destination"
)

# make_package BUILD LIBRARY_NAME CHIP KIND: leaves a tgz or a deb in BUILD.
make_package() {
  local work=$1/package version architecture top file
  version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$1/CMakeCache.txt")
  rm -rf "$work"
  if [[ $4 == tgz ]]; then
    top=nd4j-$3-$version-linux-$(uname -m)
    file=$1/$top.tar.gz
    install_relocatable "$1" "$2" "$3" "$work/$top"
    tar --create --gzip --owner=0 --group=0 --mode=go=rX --file "$file" --directory "$work" "$top"
  else
    architecture=$(dpkg --print-architecture)
    file=$1/nd4j-$3_${version}_$architecture.deb
    install_relocatable "$1" "$2" "$3" "$work/usr"
    install -D -m 644 "$work/usr/lib/nd4j/licenses/LICENSE" "$work/usr/share/doc/nd4j-$3/copyright"
    mkdir "$work/DEBIAN"
    echo "activate-noawait ldconfig" >"$work/DEBIAN/triggers"
    # The packages of the two chips have the same headers and command.
    cat >"$work/DEBIAN/control" <<END
Package: nd4j-$3
Version: $version
Architecture: $architecture
Maintainer: ${DEBEMAIL:-unknown}
Section: science
Installed-Size: $(du -sk "$work/usr" | cut -f1)
Depends: libc6 (>= 2.28)
Provides: nd4j
Conflicts: nd4j
Description: Tensor engine with the C ABI of libnd4j
 The library, its C and C++ headers, and the nd4j command. The licences of the
 libraries that it brings are in /usr/lib/nd4j/licenses.
END
    chmod -R go=rX "$work"
    dpkg-deb --root-owner-group -Zgzip --build "$work" "$file" >/dev/null
  fi
  rm -rf "$work"
  echo "Wrote $file"
}
