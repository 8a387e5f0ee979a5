#!/usr/bin/env python3
"""Times the 22 rows of Mezard and Montanari's tables to 3e-6, beside another program's values."""

import math
import sys

from program import print_header, print_row, run

Value = tuple[float, float]

FERRO = {5: (2, 3, 4, 7, 15), 7: (2, 4), 10: (2,), 15: (2,)}
ANTIFERRO = {4: (8, 9, 10, 11, 12, 15, 18), 5: (13, 14, 15, 20), 6: (17, 20)}
# (q, children, antiferro): from a separate, steered program.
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


def main() -> bool:
    print_header("side", "q", "k", "ours", "error", "other program", "errors off", "s")
    good, seconds = True, 0.0
    for antiferro, table in ((False, FERRO), (True, ANTIFERRO)):
        for q, k in ((q, k) for q, children in table.items() for k in children):
            flag = "--antiferro" if antiferro else ""
            result = run(f"threshold potts --q {q} --children {k} --tol 3e-6 {flag}")
            row = result.rows[0]
            ours, error = row["threshold"], row["threshold_err"]
            other = SHARPER.get((q, k, antiferro))
            off = (ours - other[0]) / math.hypot(error, other[1]) if other else 0
            good &= abs(off) < 3 and row["status"] == "ok" and row["transition"] == "discontinuous"
            seconds += result.seconds
            print_row(
                "antiferro" if antiferro else "ferro",
                q,
                k,
                f"{ours:.7f}",
                f"{error:.1e}",
                *((other[0], f"{off:+.1f}") if other else ("", "")),
                f"{result.seconds:.0f}",
            )
    print(f"\nAll 22 rows: {seconds:.0f} s")
    return good


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
