#!/usr/bin/env python3
"""Compares each rule's mean, and its variance per update, with those of an earlier build.

Usage: variance.py EARLIER-PROGRAM. Run it after any change to how inputs or words are drawn. Noise
that a whole population shares does not average out, so only large populations show it.
"""

import math
import sys

from program import PROGRAM, print_header, print_row, run

# The population, and its replicas.
SIZES = {4096: 2048, 32768: 512, 262144: 128}
DEPTH = "--depth 16"
CHANNEL = "channel --matrix examples/channels/asymmetric.csv"
# The rule, a command, and its column.
CASES = [
    ("potts", f"reconstruct potts --q 5 --children 2 --eps 0.22 {DEPTH}", "psi"),
    ("potts", f"reconstruct coloring --q 4 --poisson 8.8 {DEPTH}", "psi"),
    ("potts", "reconstruct potts --q 9 --children 40 --eps 0.74 --depth 6", "psi"),
    ("channel", f"reconstruct {CHANNEL} --poisson 3 {DEPTH}", "psi"),
    ("constraint", f"reconstruct nae --arity 4 --alpha 4.8 {DEPTH}", "psi"),
    ("carried_pair", "reconstruct hard-core --fugacity 200 --poisson 8 --depth 4", "psi"),
    ("carried_clause", "reconstruct ksat --arity 3 --alpha 4 --depth 4", "psi"),
    ("pair", f"rs ising --beta 0.5 --field 0.1 --poisson 3 {DEPTH}", "overlap"),
    ("pair", f"rs ising --couplings pm --beta 1 --field 0.1 --poisson 5 {DEPTH}", "overlap"),
    ("clause", f"rs ksat --arity 3 --alpha 3.5 {DEPTH}", "overlap"),
    ("code", f"rs ldpc --degree 3 --arity 6 --medium bsc --noise 0.095 {DEPTH}", "overlap"),
    ("warning", "survey coloring --q 3 --poisson 4.7", "complexity"),
]


def compare(earlier: str, command: str, column: str, members: int) -> tuple[float, float, bool]:
    """The difference of the means in errors, the ratio of the variances, and the verdict."""
    replicas = SIZES[members]
    arguments = f"{command} --population {members} --replicas {replicas} --quiet"
    new, old = (run(arguments, program).rows[0] for program in (PROGRAM, earlier))
    errors = new[f"{column}_err"], old[f"{column}_err"]
    off = (new[column] - old[column]) / math.hypot(*errors)
    ratio = (errors[0] / errors[1]) ** 2 * new["generations"] / old["generations"]
    # The log of each variance has the standard error sqrt(2 / replicas).
    return off, ratio, abs(off) < 4 and math.log(ratio) < 3 * math.sqrt(4 / replicas)


def main(earlier: str) -> bool:
    print_header("rule", "command", *(f"M = {members}" for members in SIZES))
    good = True
    for rule, command, column in CASES:
        found = [compare(earlier, command, column, members) for members in SIZES]
        good &= all(verdict for _, _, verdict in found)
        print_row(rule, f"`{command}`", *(f"{ratio:.2f} ({off:+.1f})" for off, ratio, _ in found))
    return good


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    sys.exit(0 if main(sys.argv[1]) else 1)
