#!/usr/bin/env bash
# The hash that a checkpoint's keys start from follows the code, and not its comments or layout.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cp -r "$root/kernels" .
digest() {
  cmake -DOUTPUT=digest -DNAME=D -DINPUTS="$work/kernels" "$@" -P "$root/cmake/Digest.cmake" && cat digest
}
first=$(digest)
sed -i '1s,//,//   Reworded:,; s/^  return/    return/' kernels/population/rules/potts.hpp
[[ $(digest) == "$first" ]]
[[ $(digest -DSALT=-ffast-math) != "$first" ]]
for file in population/rules/potts.hpp population/cpu_driver.cpp bp/cuda_driver.cu; do
  before=$(digest)
  sed -i '0,/= 0;/s//= 1;/' kernels/$file
  [[ $(digest) != "$before" ]]
  grep -q "kernels/$file" digest.d
done
