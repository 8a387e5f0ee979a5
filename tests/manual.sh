#!/usr/bin/env bash
# Runs the commands of the manual. The tutorial runs in full, and the others for a moment each.
# Usage: manual.sh tutorial|commands|reference PROGRAM
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
program=$2
PATH=$(dirname "$program"):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$root/examples" .

shell_blocks() {
  # shellcheck disable=SC2016
  sed -n '/^```sh$/,/^```$/{/^```/d;p}' "$@" | sed -e ':a' -e '/\\$/{N;s/\\\n *//;ba}'
}

if [[ $1 == reference ]]; then
  "$root/scripts/write-reference" "$program" | diff - "$root/docs/reference.md"
  # Every command has an example.
  [[ $(grep -c '^## ' "$root/docs/reference.md") == $(grep -c '^Examples:' "$root/docs/reference.md") ]]
  exit
fi
if [[ $1 == tutorial ]]; then
  shell_blocks "$root/docs/tutorial.md" | grep -Ev '^(scripts/|export |cmake |g\+\+ |\./)' | bash -eux
  exit
fi

# The files that the examples name.
mkdir inputs
cp examples/channels/asymmetric.csv inputs/channel.csv
cavity graph generate --poisson 3 --n 200 --to inputs/network.csv
cavity graph convert inputs/network.csv --to inputs/network.mtx
cavity graph generate ksat --arity 3 --alpha 1 --n 20 --to inputs/formula.cnf
cavity graph convert inputs/formula.cnf --to inputs/model.uai
cavity graph generate xorsat --arity 3 --alpha 0.5 --n 20 --to inputs/system.cnf
echo 1 0 1 >inputs/model.evid

count=0
while read -ra words; do
  [[ ${words[0]} != bench ]] || continue # It has its own test, at a small size.
  count=$((count + 1))
  cp -r inputs $count
  cd $count
  ln -s "$root/examples" .
  [[ ${words[*]} != *--to\ * ]] || words+=(--force)
  if [[ $(cavity "${words[@]}" --help) == *--max-time* && ${words[*]} != *--max-time* ]]; then
    words+=(--max-time 0.3)
  fi
  words=("${words[@]/11.8h/0.3}")
  cavity "${words[@]}" >out 2>err || { [[ $? == 3 ]] && ! grep -q not_converged out; } ||
    { echo "failed: cavity ${words[*]}" && cat out err && exit 1; }
  cd ..
done < <(
  {
    shell_blocks "$root/README.md" "$root"/docs/[!t]*.md
    sed -e ':a' -e '/\\$/{N;s/\\\n *//;ba}' "$root/examples/scan.sbatch" "$root/docs/reference.md"
  } | sed -En 's/ *#.*//; s/^( *|build\/|srun |mpirun -n . )cavity //p' | sort -u
)
((count > 60))
