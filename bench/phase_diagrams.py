#!/usr/bin/env python3
"""Recomputes the usually quoted thresholds of coloring, k-SAT, NAE-SAT and LDPC codes."""

import math
import sys

from program import print_header, print_row, run

THREE = "--kind clustering,condensation,satisfiability"

# The options, and for each row the quoted value and its uncertainty. The values are known at second
# hand, so that is a unit in the last digit, or 0.003 for coloring.
CASES: list[tuple[str, list[tuple[float, float]]]] = [
    (f"coloring --q 3 {THREE}", [(4, 0), (4, 0), (4.687, 0.003)]),
    (f"coloring --q 4 {THREE}", [(8.353, 0.003), (8.46, 0.01), (8.901, 0.003)]),
    (f"coloring --q 5 {THREE}", [(12.837, 0.003), (13.23, 0.01), (13.669, 0.003)]),
    (f"coloring --q 4 --vary degree {THREE}", [(9, 0), (10, 0), (10, 0)]),
    (f"coloring --q 5 --vary degree {THREE}", [(14, 0), (14, 0), (15, 0)]),
    (f"ksat --arity 3 {THREE} --tol 1e-3", [(3.86, 0.01), (3.86, 0.01), (4.267, 0.001)]),
    (f"ksat --arity 4 {THREE} --tol 3e-3", [(9.38, 0.01), (9.547, 0.001), (9.931, 0.001)]),
    ("nae --arity 5 --kind satisfiability", [(10.464, 0.001)]),
    ("ldpc --degree 3 --arity 6 --medium bec", [(0.4294398, 1e-7)]),
    ("ldpc --degree 3 --arity 6 --medium bsc", [(0.0841, 1e-4)]),
    ("ldpc --degree 3 --arity 6 --medium awgn", [(0.8808, 1e-4)]),
    ("ldpc --degree 3 --arity 4 --medium bec", [(0.6474256, 1e-7)]),
    ("ldpc --degree 3 --arity 4 --medium bsc", [(0.167, 1e-3)]),
    ("ldpc --degree 3 --arity 4 --medium awgn", [(1.2665, 1e-4)]),
]


def check(options: str, quoted: list[tuple[float, float]]) -> bool:
    result = run(f"threshold {options}")
    scores = [
        (row["threshold"] - value) / math.hypot(row["threshold_err"], error, 1e-9)
        for row, (value, error) in zip(result.rows, quoted, strict=True)
    ]
    print_row(
        f"`{options.replace(THREE, '').strip()}`",
        ", ".join(f"{row['threshold']:.7g} ± {row['threshold_err']:.1g}" for row in result.rows),
        ", ".join(str(value) for value, _ in quoted),
        ", ".join(f"{score:+.1f}" for score in scores),
        f"{result.seconds:.0f}",
    )
    return max(map(abs, scores)) < 4 and all(row["status"] == "ok" for row in result.rows)


if __name__ == "__main__":
    print_header("options", "ours", "quoted", "errors off", "s")
    verdicts = [check(*case) for case in CASES]
    sys.exit(0 if all(verdicts) else 1)
