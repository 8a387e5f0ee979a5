# What the scripts share. Everything here writes to standard error, which keeps results apart.
# shellcheck shell=bash
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# A name may be followed by the least version that will do.
# shellcheck disable=SC2034
build_packages=('cmake>=3.25' 'g++>=4:12' ninja-build libboost-dev libcereal-dev libcli11-dev
  libeigen3-dev libfmt-dev 'libhwy-dev>=1' libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev)
command -v gnuplot >/dev/null || build_packages+=(gnuplot-nox)
# An MPI that is there already, as on a cluster, is the one to use. Otherwise it is Open MPI, since
# Ubuntu 24.04's MPICH starts every process as rank 0.
if ! command -v mpirun >/dev/null; then
  build_packages+=(libopenmpi-dev openmpi-bin)
elif [[ $(dpkg-query -S "$(readlink -f "$(command -v mpirun)")" 2>/dev/null) =~ ^(openmpi|mpich) ]]; then
  build_packages+=("lib${BASH_REMATCH[1]}-dev")
fi
# shellcheck disable=SC2034
test_packages=(libboost-context-dev libgtest-dev make pkgconf)
# The SIMT harness needs Thrust, which otherwise comes with nvcc.
if ! command -v "${CUDACXX:-nvcc}" >/dev/null && [[ ! -x /usr/local/cuda/bin/nvcc ]]; then
  test_packages+=(libthrust-dev)
fi

# Usage: is_new_enough VERSION PACKAGE[>=LEAST]
is_new_enough() {
  [[ $1 == [0-9]* ]] && { [[ $2 != *'>='* ]] || dpkg --compare-versions "$1" ge "${2#*>=}"; }
}

# Installs the Debian packages that are missing. If it cannot, it sets `obstacle` to the reason.
install_with_apt() {
  local package missing=() as_root=()
  obstacle="this system has no apt"
  command -v apt-get >/dev/null || return
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ${Version}\n' "${package%>=*}" 2>/dev/null) =~ ^installed\ ([^[:space:]]*) ]] &&
      is_new_enough "${BASH_REMATCH[1]}" "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  obstacle="apt needs root to install ${missing[*]%>=*}"
  if ((EUID != 0)); then
    # Only a member of an administrators' group is asked for a password.
    sudo -n true 2>/dev/null || { [[ $(id -Gn) =~ (^| )(sudo|admin|wheel)( |$) ]] && sudo -v; } || return
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq || true
  for package in "${missing[@]}"; do
    obstacle="apt has no $package"
    is_new_enough "$(LC_ALL=C apt-cache policy "${package%>=*}" | sed -n '/Candidate:/{s/.*: //p;q}')" \
      "$package" || return
  done
  echo "Installing ${missing[*]%>=*}"
  obstacle="apt failed"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]%>=*}"
}

find_conda() {
  local name
  for name in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    command -v "$name" && return
  done
  return 0
}

# Whether the dependencies are there by other means, such as a cluster's modules.
cmake_finds_them() {
  local tests=OFF
  [[ $* != *gtest* ]] || tests=ON
  cmake -S "$root" -B "$root/build-probe" -G Ninja -DCAVITY_TESTS=$tests -DCAVITY_CUDA=OFF \
    -DCAVITY_MPI=OFF &>/dev/null && return
  rm -rf "$root/build-probe"
  return 1
}

# Makes build-conda/ from environment.yml, unless it is there, and activates it.
use_conda() {
  local prefix=$root/build-conda script
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
    if [[ -z $(find_conda) ]]; then
      echo "cavity: $obstacle. Install micromamba, or what docs/install.md lists, and run this again."
      exit 1
    fi
    echo "Installing the dependencies from conda-forge in $prefix"
    # A build that was configured before has other compilers and libraries.
    rm -rf "$prefix" "$root"/build{,-*}/{CMakeCache.txt,build.ninja}
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$(find_conda)" env create -q -p "$prefix" \
      -f "$root/environment.yml"
    cp "$root/environment.yml" "$prefix"
  fi
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
  set +eu
  for script in "$prefix"/etc/conda/activate.d/*.sh; do
    # shellcheck source=/dev/null
    source "$script" >/dev/null
  done
  set -eu
}

# Usage: install_packages DEBIAN-PACKAGE...
# An active conda environment that has the dependencies is used as it is. Otherwise they come from
# apt, or from conda-forge where apt cannot serve.
install_packages() {
  local obstacle="environment.yml has changed, and no conda is here to follow it"
  [[ ! -e ${CONDA_PREFIX:-/nonexistent}/include/hwy/highway.h ]] || return 0
  if [[ ! -e $root/build-conda/environment.yml ]]; then
    install_with_apt "$@" && return
    cmake_finds_them "$@" && return
  fi
  use_conda
} >&2

# Usage: build FOLDER TARGET [CMAKE OPTION...]. Says nothing if all is up to date.
build() {
  local folder=$root/$1 target=$2 extra
  shift 2
  read -ra extra <<<"${CAVITY_CMAKE_OPTIONS:-}"
  mkdir -p "$folder"
  (
    flock 9
    # A build that was configured with a conda environment must not outlive it.
    if [[ ! -e $root/build-conda ]] && grep -qsF "$root/build-conda" "$folder/CMakeCache.txt"; then
      rm -f "$folder"/{CMakeCache.txt,build.ninja}
    fi
    if [[ ! -e $folder/build.ninja ]] || (($# + ${#extra[@]})); then
      cmake -S "$root" -B "$folder" -G Ninja --log-level=NOTICE "$@" "${extra[@]}" || exit
    fi
    [[ $(ninja -C "$folder" -n "$target") == *"no work to do"* ]] ||
      ninja -C "$folder" -j "$(nproc)" "$target"
  ) 9>"$folder/.lock"
} >&2
