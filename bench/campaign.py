#!/usr/bin/env python3
"""Runs random commands with exact answers: `campaign.py [COUNT [SEED]]`, by default 300 fresh ones.

Each also runs with `--no-shortcuts`, which hides from the solvers what is known exactly."""

import math
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from random import Random

from families import FAMILIES, Case
from program import PROGRAM, ROOT, print_header, print_row, run

SECONDS = 30
CORES = str(ROOT / "build" / "bench" / "cores")


@dataclass
class Outcome:
    ok: bool
    wrong: bool
    scores: list[float]
    seconds: float
    sampled: bool
    """The answer itself came from runs, and not from a closed form."""


def judge(case: Case, options: str) -> Outcome:
    command = f"{case.command} {options} --max-time {SECONDS}"
    done = run(command, CORES if " core " in command else PROGRAM)
    ok = all(row["status"] == "ok" for row in done.rows)
    rows = [row for row in done.rows if row.get(case.column) is not None]
    # A scan that says where it stopped answers only up to there.
    end = min(row.get("searched_to") or math.inf for row in done.rows) if rows else math.inf
    truths = [truth for truth in case.truths if truth <= end]
    wrong = len(rows) != len(truths)
    scores = []
    for row, truth in zip(rows, truths, strict=False):
        miss, error = row[case.column] - truth, row[case.column + "_err"]
        # The truths come from grids, and are not known better than this.
        wrong = wrong or abs(miss) > 5 * error + 2e-7
        if error > 1e-6 and (row[case.column] != 0 or truth != 0):
            scores.append(miss / error)
    if not ok or wrong or done.seconds > SECONDS / 3:
        found = [
            (row.get(case.column), row.get(case.column + "_err"), row["status"])
            for row in done.rows
        ]
        label = "WRONG" if ok and wrong else "slow" if ok else "no answer"
        print(
            f"{label}: {command}: {found}, not {truths}, in {done.seconds:.0f} s", file=sys.stderr
        )
    return Outcome(ok, ok and wrong, scores if ok else [], done.seconds, ok and bool(scores))


def report(name: str, pairs: list[tuple[Outcome, Outcome]]) -> bool:
    told, hidden = ([pair[i] for pair in pairs] for i in (0, 1))
    scores = [z for outcome in told for z in outcome.scores]
    rms = math.sqrt(statistics.fmean(z * z for z in scores)) if scores else None
    # One rule does both, so their times compare as their updates do.
    both = [pair for pair in pairs if pair[0].sampled and pair[1].sampled]
    ratio = sum(b.seconds for _, b in both) / sum(a.seconds for a, _ in both) if both else None
    answered = sum(outcome.ok for outcome in told)
    wrong = sum(outcome.wrong for outcome in told + hidden)
    print_row(
        name,
        len(told),
        answered,
        sum(outcome.ok for outcome in hidden),
        wrong,
        f"{rms:.2f}" if rms else "",
        f"{statistics.median(outcome.seconds for outcome in told):.2f}",
        f"{ratio:.2f}" if ratio else "",
    )
    return (
        wrong == 0 and answered >= 0.95 * len(told) and 0.7 < (rms or 1) < 1.3 and (ratio or 1) <= 3
    )


def main(count: int = 300, seed: int = int(time.time())) -> bool:
    subprocess.run(["ninja", "-C", str(ROOT / "build"), "cores"], check=True, stdout=sys.stderr)
    print(f"seed {seed}")
    random = Random(seed)
    outcomes: dict[str, list[tuple[Outcome, Outcome]]] = {}
    for number in range(count):
        family = FAMILIES[number % len(FAMILIES)]
        case = family(random)
        options = f"--seed {random.randrange(10**9)}"
        told = judge(case, options)
        # Of a user's rule, nothing is known in the first place.
        hidden = told if " core " in case.command else judge(case, options + " --no-shortcuts")
        outcomes.setdefault(family.__name__.replace("_", " "), []).append((told, hidden))
    print_header(
        "family",
        "commands",
        "ok",
        "ok, facts hidden",
        "ok and wrong",
        "rms z",
        "median s",
        "time, facts hidden",
    )
    for name, pairs in outcomes.items():
        report(name, pairs)
    return report("all", [pair for pairs in outcomes.values() for pair in pairs])


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
