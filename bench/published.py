#!/usr/bin/env python3
"""Recomputes the published thresholds, and times the 22 rows of Mezard and Montanari's tables."""

import math
import sys

from program import Row, print_header, print_row, run

Value = tuple[float, float]

# (q, children): eps_r and its error, from Tables I and II.
FERRO: dict[tuple[int, int], Value] = {
    (5, 2): (0.2348, 1e-4),
    (5, 3): (0.33881, 5e-5),
    (5, 4): (0.4008, 1e-4),
    (5, 7): (0.4986, 1e-4),
    (5, 15): (0.5955, 1e-4),
    (7, 2): (0.25432, 5e-5),
    (7, 4): (0.43325, 5e-5),
    (10, 2): (0.2716, 2e-4),
    (15, 2): (0.2881, 1e-4),
}
ANTIFERRO: dict[tuple[int, int], Value] = {
    (4, 8): (0.99953, 4e-5),
    (4, 9): (0.9908, 4e-4),
    (4, 10): (0.9820, 8e-4),
    (4, 11): (0.9725, 3e-4),
    (4, 12): (0.9643, 3e-4),
    (4, 15): (0.9431, 3e-4),
    (4, 18): (0.9267, 2e-4),
    (5, 13): (0.99741, 5e-5),
    (5, 14): (0.9932, 1e-4),
    (5, 15): (0.9888, 1e-4),
    (5, 20): (0.9685, 3e-4),
    (6, 17): (0.999924, 5e-6),
    (6, 20): (0.9932, 3e-4),
}
# (q, children, antiferro): from a separate, steered program. These replace the printed values.
SHARPER: dict[tuple[int, int, bool], Value] = {
    (5, 2, False): (0.234852, 5e-6),
    (5, 3, False): (0.338843, 9e-6),
    (5, 15, False): (0.594238, 6e-6),
    (7, 2, False): (0.254254, 9e-6),
    (7, 4, False): (0.433159, 9e-6),
    (15, 2, False): (0.288028, 1.1e-5),
    (4, 8, True): (0.999532, 2e-6),
    (4, 9, True): (0.990981, 3e-6),
    (4, 15, True): (0.943078, 5e-6),
    (4, 18, True): (0.926661, 4e-6),
    (5, 15, True): (0.98881, 2e-6),
    (6, 17, True): (0.999922, 2e-6),
}


def shown(value: Value) -> str:
    decimals = math.ceil(math.log10(1.95 / value[1]))
    return f"{value[0]:.{decimals}f}({value[1] * 10**decimals:.0f})"


def estimate(row: Row, name: str = "threshold") -> Value:
    return row[name], row[name + "_err"]


def deviation(ours: Value, theirs: Value) -> float:
    return (ours[0] - theirs[0]) / math.hypot(ours[1], theirs[1])


def tables() -> bool:
    print_header("side", "q", "k", "ours", "psi there", "printed", "sharper", "errors off", "s")
    good, seconds = True, 0.0
    for antiferro, table in ((False, FERRO), (True, ANTIFERRO)):
        for (q, k), printed in table.items():
            flag = "--antiferro" if antiferro else ""
            result = run(f"threshold potts --q {q} --children {k} --tol 1e-5 {flag}")
            row = result.rows[0]
            sharper = SHARPER.get((q, k, antiferro))
            off = deviation(estimate(row), sharper or printed)
            good &= abs(off) < 3 and row["status"] == "ok" and row["transition"] == "discontinuous"
            seconds += result.seconds
            print_row(
                "antiferro" if antiferro else "ferro",
                q,
                k,
                shown(estimate(row)),
                shown(estimate(row, "psi")),
                shown(printed),
                shown(sharper) if sharper else "",
                f"{off:+.1f}",
                f"{result.seconds:.0f}",
            )
    print(f"\nAll 22 rows: {seconds:.0f} s")
    return good


def coloring() -> bool:
    print_header("q", "kind", "mean degree", "transition")
    rows = run("threshold coloring --q 3:5 --kind clustering,condensation").rows
    for row in rows:
        value = shown(estimate(row)) if row["threshold_err"] else row["threshold"]
        print_row(row["q"], row["kind"], value, row["transition"])
    smallest = run("threshold coloring --q 3:6 --vary children").rows
    children = [row["threshold"] for row in smallest]
    print(f"\nSmallest solvable number of children for q = 3 to 6: {children}")
    return children == [5, 8, 13, 17] and all(row["status"] == "ok" for row in rows + smallest)


if __name__ == "__main__":
    sys.exit(0 if all([tables(), coloring()]) else 1)
