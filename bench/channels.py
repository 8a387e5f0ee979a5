#!/usr/bin/env python3
"""Checks the models beyond Potts against exact or independent values."""

import math
import sys
import tempfile
from pathlib import Path

from program import print_header, print_row, run

CHANNELS = "examples/channels"


def write_potts(path: Path, q: int, eps: float) -> Path:
    rows = ([1 - eps if x == y else eps / (q - 1) for y in range(q)] for x in range(q))
    path.write_text("".join(" ".join(map(repr, row)) + "\n" for row in rows))
    return path


def check(command: str, column: str, other: str | tuple[float, float]) -> bool:
    """`other` is a value with its error, or a command that must give the same."""
    if isinstance(other, str):
        twin = run(other).rows[0]
        expected, error, source = twin[column], twin[column + "_err"], f" from `{other}`"
    else:
        expected, error, source = *other, ""
    result = run(command)
    row = result.rows[0]
    off = (row[column] - expected) / math.hypot(row[column + "_err"], error)
    print_row(
        f"`{command}`",
        f"{row[column]:.7g} ± {row[column + '_err']:.1e}",
        f"{expected:.7g}{source}",
        f"{off:+.1f}",
        f"{result.seconds:.0f}",
    )
    return bool(abs(off) < 4 and row["status"] == "ok")


def main(folder: Path) -> bool:
    potts3 = write_potts(folder / "potts3.txt", 3, 0.49)
    coloring = f"channel --matrix {CHANNELS}/coloring4.csv"
    sbm = "threshold sbm --q 5 --cin 0 --cout 1"
    condensation = "--kind condensation"
    cases: list[tuple[str, str, str | tuple[float, float]]] = [
        (f"reconstruct channel --matrix {potts3} --children 20", "psi", (0.2898, 2.5e-4)),
        (f"threshold {coloring} --vary poisson", "threshold", (8.3475, 3e-4)),
        # The Potts thresholds, as noise = 4 (1 - eps).
        (f"threshold {coloring} --children 9 --tol 2e-5", "threshold", (0.036076, 1.2e-5)),
        (f"threshold {coloring} --children 18 --tol 6e-5", "threshold", (0.293356, 1.6e-5)),
        (sbm, "threshold", "threshold coloring --q 5"),
        (f"{sbm} {condensation}", "threshold", f"threshold coloring --q 5 {condensation}"),
        ("threshold xorsat --arity 3", "threshold", (0.818469161, 0)),
        (f"threshold xorsat --arity 3 {condensation}", "threshold", (0.917935277, 0)),
        ("threshold xorsat --arity 4", "threshold", (0.772279840, 0)),
        (f"threshold xorsat --arity 4 {condensation}", "threshold", (0.976770165, 0)),
        ("threshold nae --arity 5 --tol 3e-3", "threshold", (9.465, 1e-3)),
    ]
    print_header("command", "ours", "expected", "errors off", "s")
    verdicts = [check(*case) for case in cases]
    return all(verdicts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(0 if main(Path(name)) else 1)
