#!/usr/bin/env bash
# The build compiles machine code for the cards that nvidia-smi shows.
# Usage: architectures.sh NVCC
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >ask.cmake <<END
cmake_policy(VERSION 3.25)
include("$root/cmake/CavityCuda.cmake")
_cavity_default_architectures(found)
message("\${found}")
END
architectures_for() {
  printf '#!/bin/sh\nprintf "%s"\n' "$1" >nvidia-smi
  chmod +x nvidia-smi
  PATH=$work:$PATH cmake -DCMAKE_CUDA_COMPILER="$nvcc" -P ask.cmake 2>&1
}
nvcc=$1
[[ $(architectures_for '8.0\n8.6\n8.0\n') == '75-virtual;80-real;86-real' ]]
# A card that is newer than the toolkit, and a machine whose driver is not loaded.
[[ $(architectures_for '99.0\n') == '75-virtual;90-real' ]]
[[ $(architectures_for 'NVIDIA-SMI has failed\n') == '75-virtual;90-real' ]]
