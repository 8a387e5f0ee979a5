#!/usr/bin/env python3
"""Checks that error bars are honest: over 40 seeds, z = (estimate - best)/error has rms near 1."""

import math
import sys

from program import print_header, print_row, run

SEEDS = range(1, 41)
CHANNEL = "channel --matrix examples/channels"
GLASS = "ising --couplings pm --degree 4 --field 0.951915"

# The command, the column, and the best value from elsewhere. Without one, the seeds' mean serves,
# which tests the scatter but not the bias.
CASES: list[tuple[str, str, float | None]] = [
    ("threshold potts --q 5 --children 2 --tol 4e-5", "threshold", 0.234852),
    ("threshold potts --q 4 --children 9 --antiferro", "threshold", 0.990981),
    ("threshold coloring --q 4 --tol 2e-3", "threshold", 8.3475),
    ("threshold potts --q 4 --children 8 --antiferro", "threshold", 0.999532),
    ("threshold coloring --q 4 --kind condensation --tol 2e-3", "threshold", None),
    ("threshold potts --q 7 --children 2 --kind condensation --tol 6e-5", "threshold", None),
    # Exact: the largest root of f = (1 - exp(-9.7 f / 3))^3.
    ("reconstruct coloring --q 4 --poisson 9.7 --population 8192", "frozen", 0.77383248),
    (f"threshold {CHANNEL}/coloring4.csv --vary poisson --tol 4e-3", "threshold", 8.3475),
    (f"threshold {CHANNEL}/asymmetric.csv --children 3 --tol 2e-4", "threshold", None),
    (f"reconstruct {CHANNEL}/coloring4.csv --poisson 9.7 --population 16384", "frozen", 0.77383248),
    ("threshold xorsat --arity 3 --tol 3e-4", "threshold", 0.818469161),
    ("threshold xorsat --arity 3 --kind condensation --tol 3e-4", "threshold", 0.917935277),
    # Exact: the start f = 1/2 solves f = 1 - exp(-3 alpha f^2).
    ("threshold xorsat --arity 3 --init 0.5 --tol 1e-3", "threshold", 0.924196241),
    ("rs ising --poisson 3 --beta 0.6 --field 0.1", "free_entropy", None),
    # Exact: the share of the giant component.
    ("rs ising --poisson 3 --beta 50 --population 8192", "magnetization", 0.94047979),
    ("threshold coloring --q 3 --kind satisfiability --tol 1e-3", "threshold", None),
    ("threshold ldpc --degree 3 --arity 6 --medium bsc --tol 5e-5", "threshold", None),
    # Parisi, Ricci-Tersenghi and Rizzo's point on the de Almeida-Thouless line.
    (f"threshold {GLASS} --kind spin-glass --vary temperature --tol 5e-4", "threshold", 0.73536),
    ("reconstruct ksat --arity 4 --alpha 9.9 --population 8192", "complexity", None),
    # Exact: theory curie-weiss, and Onsager's energy.
    ("sample ising --beta 1.2 --complete --n 50", "abs_magnetization", 0.562412482),
    ("sample ising --beta 0.3 --grid 32 --periodic --dynamics metropolis", "energy", -0.70449907),
    ("sample coloring --q 5 --degree 3 --n 100", "sphericity", None),
    ("sample potts --q 3 --beta 1 --degree 3 --n 100", "autocorrelation_time", None),
    # These rest on the control variate.
    ("threshold potts --q 5 --children 2 --tol 8e-6", "threshold", None),
    ("threshold potts --q 4 --children 15 --antiferro --tol 2e-5", "threshold", 0.943078),
    ("threshold potts --q 7 --poisson 4 --tol 3e-5", "threshold", None),
    # A steep fold, and a noisy one.
    ("threshold xorsat --arity 7 --tol 4e-4", "threshold", 0.581775177),
    ("threshold nae --arity 5 --tol 1e-2", "threshold", 9.465),
]


def check(command: str, column: str, best: float | None) -> bool:
    rows = [run(f"{command} --seed {seed}").rows[0] for seed in SEEDS]
    mean = sum(row[column] for row in rows) / len(rows)
    scores = [(row[column] - (best or mean)) / row[column + "_err"] for row in rows]
    rms = math.sqrt(sum(z * z for z in scores) / (len(scores) - (best is None)))
    error = sum(row[column + "_err"] for row in rows) / len(rows)
    print_row(
        f"`{command}`",
        best or "their mean",
        f"{mean:.7g}",
        f"{error:.1e}",
        f"{rms:.2f}",
        f"{max(map(abs, scores)):.1f}",
    )
    return 0.6 < rms < 1.4 and all(row["status"] == "ok" for row in rows)


if __name__ == "__main__":
    chosen = [CASES[int(number) - 1] for number in sys.argv[1:]] or CASES
    print_header("command", "best value", "mean", "mean error", "rms z", "largest z")
    verdicts = [check(*case) for case in chosen]
    sys.exit(0 if all(verdicts) else 1)
