#!/usr/bin/env bash
# An object built for AVX2 or AVX-512 must export no shared inline function: the linker could pick
# that copy for code that runs on a lesser processor.
# Usage: isolated_symbols.sh NM OBJECT...
set -euo pipefail
nm=$1
shift
checked=0
for object in "$@"; do
  [[ $object == *_avx* ]] || continue
  checked=$((checked + 1))
  if "$nm" --defined-only --extern-only "$object" | grep -E ' [TW] ' | grep -Ev 'N_AVX|cpu_kernels'; then
    echo "$object exports the functions above" >&2
    exit 1
  fi
done
[[ $checked -gt 0 ]]
