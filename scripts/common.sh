# What the scripts share. Everything here writes to standard error, which keeps results apart.
# shellcheck shell=bash
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034
build_packages=(cmake g++ ninja-build libboost-dev libcereal-dev libcli11-dev
  libeigen3-dev libfmt-dev libhwy-dev libtomlplusplus-dev nlohmann-json3-dev)
command -v gnuplot >/dev/null || build_packages+=(gnuplot-nox)
# An MPI that is there already, as on a cluster, is the one to use.
if ! command -v mpirun >/dev/null; then
  build_packages+=(libmpich-dev mpich)
elif [[ $(readlink -f "$(command -v mpirun)") == /usr/bin/orterun ]]; then
  build_packages+=(libopenmpi-dev)
fi
# shellcheck disable=SC2034
test_packages=(libboost-context-dev libgtest-dev pkgconf)
# The SIMT harness needs Thrust, which otherwise comes with nvcc.
if ! command -v "${CUDACXX:-nvcc}" >/dev/null && [[ ! -x /usr/local/cuda/bin/nvcc ]]; then
  test_packages+=(libthrust-dev)
fi

# Installs the Debian packages that are missing, unless the conda environment supplies them.
install_packages() {
  [[ -e ${CONDA_PREFIX:-/nonexistent}/include/hwy/highway.h ]] && return
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" || {
    echo "Could not install them. Without root, use environment.yml: see docs/install.md."
    return 1
  }
} >&2

# Usage: build FOLDER TARGET [CMAKE OPTION...]. Says nothing if all is up to date.
build() {
  local folder=$root/$1 target=$2 extra
  shift 2
  read -ra extra <<<"${CAVITY_CMAKE_OPTIONS:-}"
  mkdir -p "$folder"
  (
    flock 9
    if [[ ! -e $folder/build.ninja ]] || (($# + ${#extra[@]})); then
      cmake -S "$root" -B "$folder" -G Ninja --log-level=NOTICE "$@" "${extra[@]}" || exit
    fi
    [[ $(ninja -C "$folder" -n "$target") == *"no work to do"* ]] ||
      ninja -C "$folder" -j "$(nproc)" "$target"
  ) 9>"$folder/.lock"
} >&2
