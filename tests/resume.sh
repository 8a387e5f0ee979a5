#!/usr/bin/env bash
# A scan gives the same bytes however it was cut short or shared out.
# Usage: resume.sh killed|full-disk|upgraded|respelled|processes PROGRAM [MPIEXEC]
set -euo pipefail
cavity=$2
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

scan=(reconstruct potts --q 3 --children 3 --eps 0.05:0.2:50 --population 8192)
others=(
  "threshold potts --q 5 --children 2 --tol 1e-4"
  "bp ising --beta 0.1:0.5:3 --field 0.1 --poisson 3 --n 500 --instances 30"
  "sample potts --q 3 --beta 0.3,0.6 --degree 3 --n 50 --instances 3 --sweeps 200"
  "rs ising --beta 0.3,0.9 --degree 3 --start free,plus"
  "peel --arity 3 --equations 200,300 --alpha 0.8 --samples 500"
)

without_timings() {
  awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "updates_per_second") at = i }
    at { $at = "" } 1' "$1"
}
same() { [[ -s $2 ]] && diff <(without_timings "$1") <(without_timings "$2"); }

[[ $1 == upgraded || $1 == respelled ]] || "$cavity" "${scan[@]}" --output whole.csv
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
  # Zeros that begin inside a record cost only the records that they touch.
  size=$(stat -c %s kept/journal.0)
  truncate -s $((size - 9000)) kept/journal.0 && truncate -s "$size" kept/journal.0
  "$cavity" "${scan[@]}" --output out.csv --checkpoint kept 2>err
  grep -E "has the rows of 4[0-9] of 50" err
  same whole.csv out.csv
  # A closed stream is not the journal's to take, and results that go nowhere are a failure.
  read -ra words <<<"${others[0]} --checkpoint closed --format csv"
  "$cavity" "${words[@]}" >&- 2>&- && exit 1
  "$cavity" "${words[@]}" --max-time 1e-9 2>&- | grep ,ok
  ;;
upgraded)
  # Scans that earlier builds left with four of six points finished. Never make these again.
  old=(reconstruct potts --q 5:10 --children 2 --eps 0.2 --depth 12 --population 16384
    --checkpoint scan.checkpoint --output scan.csv)
  for build in "$here"/checkpoints/*; do
    rm -rf scan.* && cp -r "$build"/* . && chmod -R u+w .
    # Only 0.1.0 needs its output, for it kept its rows nowhere else.
    [[ $build == */0.1.0 ]] || rm scan.csv
    for limit in 1e-9 1h 1e-9; do
      "$cavity" "${old[@]}" --max-time $limit 2>>"err${build##*/}" || [[ $? == 3 ]]
      # Even their timings are as they were.
      [[ $(grep -cxFf <(grep ,ok "$build/scan.csv") scan.csv) == 4 && $(wc -l <scan.csv) == 7 ]]
    done
    [[ $(grep -c ,ok scan.csv) == 6 ]]
  done
  grep "unfinished work is done again" err0.1.0
  ;;
respelled)
  "$cavity" threshold potts --q 5:6 --children 2 --tol 0.001 --checkpoint kept --format csv >first.csv
  again=(threshold Potts --q "5,6.0" --children 2e0 --tol 1e-3 --checkpoint kept --format csv --max-time 1e-9
    --seed 01 --vary eps --kind clustering --root offspring --init 1 --reveal 0)
  "$cavity" "${again[@]}" | cmp - first.csv
  # A side file needs the work itself, which the rows alone do not have.
  "$cavity" "${again[@]}" --branch branch.csv | cmp - first.csv
  [[ $(wc -l <branch.csv) -gt 10 ]]
  # A stop keeps the stored rows, and neither empties a side file nor passes for success.
  bp=(bp ising --beta 0.3 --degree 3 --n 100 --checkpoint rows --output rows.csv)
  "$cavity" "${bp[@]}"
  echo precious >marginals.csv
  "$cavity" "${bp[@]}" --marginals marginals.csv --force --max-time 1e-9 && exit 1
  [[ $(<marginals.csv) == precious ]]
  grep ,ok rows.csv
  # Rows that were never begun keep their places among those that are stored.
  rs=(rs ising --poisson 3 --beta "0.1,0.8,0.1" --start "free,plus" --checkpoint starts --format csv)
  for limit in 0.02 1e-9; do "$cavity" "${rs[@]}" --max-time $limit >rs.csv || [[ $? == 3 ]]; done
  [[ $(cut -d, -f2,4 rs.csv | xargs) == "beta,start 0.1,free 0.1,plus 0.8,free 0.8,plus 0.1,free 0.1,plus" ]]
  "$cavity" "${again[@]}" --tilt 0.1 2>err && exit 1
  grep -e "--tilt was not given, and now is '0.1'" err
  # What comes through a pipe may be another graph each time.
  for weight in 1 2; do
    bp=(bp ising --beta 0.3 --graph /dev/stdin --format csv --quiet)
    echo 1 2 $weight | "$cavity" "${bp[@]}" >first.csv
    echo 1 2 $weight | "$cavity" "${bp[@]}" --checkpoint piped >again.csv
    same first.csv again.csv
  done
  SLURM_STEP_NUM_TASKS=4 "$cavity" "${again[@]}" 2>err && exit 1
  grep -e "srun --mpi=pmix" err
  SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 "$cavity" "${again[@]}" >/dev/null
  ;;
processes)
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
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
  # Runs `words` in two processes, the second in this folder and with more options. (On Debian 13,
  # mpirun crashes if it is given two commands.)
  launcher=$3
  second_differs() {
    # shellcheck disable=SC2016
    "$launcher" -n 2 bash -c '((${OMPI_COMM_WORLD_RANK:-$PMI_RANK})) && cd "$0" && exec "${@:2}" $1
      exec "${@:2}"' "$1" "$2" "$cavity" "${words[@]}"
  }
  # Processes must agree on their options, but need not spell them alike.
  read -ra words <<<"${others[0]} --format csv"
  second_differs . "--seed 2" 2>err && exit 1
  [[ $(grep -c "from process 0 to process 1, --seed was not given, and now is '2'" err) == 1 ]]
  second_differs . "--reveal 0" >again.csv
  "$cavity" "${words[@]}" | cmp - again.csv
  # The first process may have begun its output before another gets to look.
  mkdir late && cp whole.csv late/begun.csv
  read -ra words <<<"${others[1]} --output begun.csv"
  second_differs late ""
  [[ -s begun.csv ]]
  ;;
esac
