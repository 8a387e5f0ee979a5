#!/usr/bin/env bash
# A scan gives the same bytes however it was cut short or shared out.
# Usage: resume.sh killed|full-disk|processes PROGRAM [MPIEXEC]
set -euo pipefail
cavity=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

scan=(reconstruct potts --q 3 --children 3 --eps 0.05:0.2:50 --population 8192)
others=(
  "threshold potts --q 5 --children 2 --tol 1e-4"
  "bp ising --beta 0.1:0.5:3 --field 0.1 --poisson 3 --n 500 --instances 30"
  "sample potts --q 3 --beta 0.3,0.6 --degree 3 --n 50 --instances 3 --sweeps 200"
  "peel --arity 3 --equations 200,300 --alpha 0.8 --samples 500"
)

without_timings() {
  awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "updates_per_second") at = i }
    at { $at = "" } 1' "$1"
}
same() { [[ -s $2 ]] && diff <(without_timings "$1") <(without_timings "$2"); }

"$cavity" "${scan[@]}" --output whole.csv
case $1 in
killed)
  RANDOM=1
  set -m
  for signal in KILL TERM KILL INT KILL KILL KILL KILL; do
    "$cavity" "${scan[@]}" --output out.csv --checkpoint kept &
    sleep "0.$((10 + RANDOM % 30))"
    kill -$signal $! 2>/dev/null || true
    wait $! || [[ $? == 3 || $? -gt 128 ]]
    # What is on disk meanwhile is whole rows of the result.
    [[ ! -e out.csv ]] && continue
    strangers=$(without_timings out.csv | grep -v interrupted | grep -vxFf <(without_timings whole.csv) || true)
    [[ -z $strangers ]]
  done
  "$cavity" "${scan[@]}" --output out.csv --checkpoint kept
  same whole.csv out.csv
  echo precious >out.csv
  "$cavity" "${scan[@]}" --output out.csv --checkpoint kept && exit 1
  [[ $(<out.csv) == precious ]]
  for command in "${others[@]}"; do
    read -ra words <<<"$command"
    "$cavity" "${words[@]}" --output first.csv --force
    "$cavity" "${words[@]}" --checkpoint "${words[0]}" >/dev/null
    # With no time to compute, everything must come from the checkpoint.
    "$cavity" "${words[@]}" --checkpoint "${words[0]}" --output again.csv --force --max-time 1e-9
    same first.csv again.csv
  done
  ;;
full-disk)
  for kilobytes in 0 1 700; do
    (ulimit -f $kilobytes && exec "$cavity" "${scan[@]}" --output out.csv --checkpoint kept) 2>&1 |
      cat >err || [[ $? == 1 ]]
    grep "could not write" err
  done
  "$cavity" graph generate --degree 3 --n 1000 --to graph.csv
  cp graph.csv copy.csv
  (ulimit -f 1 && exec "$cavity" graph convert graph.csv --to graph.csv --force) 2>&1 | cat >err && exit 1
  cmp graph.csv copy.csv
  "$cavity" "${scan[@]}" --output out.csv --checkpoint kept
  same whole.csv out.csv
  # Neither a power cut's zeros nor a file of the user's is damage.
  head -c 4096 /dev/zero >>kept/journal.0
  cp whole.csv kept/journal.csv
  "$cavity" "${scan[@]}" --output out.csv --checkpoint kept --max-time 1e-9
  same whole.csv out.csv
  ;;
processes)
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  "$3" -n 2 "$cavity" "${scan[@]}" --format csv >out.csv 2>err
  grep "in 2 processes" err
  same whole.csv out.csv
  # A checkpoint goes on with any number of processes.
  "$3" -n 3 "$cavity" "${scan[@]}" --output more.csv --checkpoint kept --max-time 0.3 || [[ $? == 3 ]]
  "$3" -n 2 "$cavity" "${scan[@]}" --output more.csv --checkpoint kept
  same whole.csv more.csv
  for command in "${others[@]}" "theory xorsat --arity 3"; do
    read -ra words <<<"$command"
    "$cavity" "${words[@]}" --format csv >first.csv
    "$3" -n 2 "$cavity" "${words[@]}" --format csv >again.csv
    same first.csv again.csv
  done
  "$3" -n 2 "$cavity" "${scan[@]}" --seed x 2>err && exit 1
  [[ $(grep -c "cavity: --seed" err) == 1 ]]
  "$3" -n 2 "$cavity" "${scan[@]}" --output whole.csv 2>err && exit 1
  [[ $(grep -c "whole.csv exists" err) == 1 ]]
  # The first process may have begun its output before another gets to look.
  mkdir late && cp whole.csv late/begun.csv
  read -ra words <<<"${others[1]} --output begun.csv"
  "$3" -n 1 "$cavity" "${words[@]}" : -n 1 env -C late "$cavity" "${words[@]}"
  [[ -s begun.csv ]]
  ;;
esac
