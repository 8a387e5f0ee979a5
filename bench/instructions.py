#!/usr/bin/env python3
"""Counts the instructions per input in the population kernels' loops, from their H100 machine code.

It needs no GPU, but a build with nvcc, and cuobjdump and nvdisasm on the PATH. conda-forge has them
as cuda-cuobjdump and cuda-nvdisasm. It fails if Potts at q = 4 misses its goal.
"""

import re
import subprocess
import sys

from program import PROGRAM, print_header, print_row

POTTS_GOAL = 26
# The rule, the members of a thread, and what each reads and computes per input, in floats and in
# additions and multiplications. That tells the loops of one kernel apart.
LOOPS = [
    ("Potts, q = 4", "PottsRule<4>", 4, 4, 4),
    ("Potts, q = 5", "PottsRule<5>", 4, 5, 5),
    ("Potts, q = 15", "PottsRule<15>", 2, 15, 15),
    ("Potts, q = 17 to 22", "PottsRule<22>", 1, 22, 22),
    ("Potts, q = 49 to 64", "PottsRule<64>", 1, 64, 64),
    ("channel, q = 4", "ChannelRule<4>", 1, 0, 48),
    ("constraint, at a variable", "ConstraintRule", 4, 2, 5),
    ("constraint, at a parity", "ConstraintRule", 4, 2, 6),
    ("carried pair, q = 2", "CarriedPairRule<2>", 2, 6, 38),
    ("carried clause, at a variable", "CarriedClauseRule", 2, 3, 6),
    ("carried clause, at a clause", "CarriedClauseRule", 2, 6, 8),
    ("pair, equal couplings", "PairRule", 4, 3, 6),
    ("pair, random signs", "PairRule", 4, 3, 7),
    ("clause, at a clause", "ClauseRule", 4, 2, 3),
    ("code, at a bit", "CodeRule", 4, 2, 2),
    ("code, at a check", "CodeRule", 4, 2, 6),
    ("warning, q = 4, at a variable", "WarningRule<4, 4>", 4, 1, 15),
    ("warning, at a constraint", "WarningRule<4, 4>", 4, 1, 1),
]


def innermost_loops(listing: str) -> list[list[str]]:
    code = [(int(at, 16), text) for at, text in re.findall(r"/\*(\w{4,})\*/\s+([^;]+);", listing)]
    jumps = ((re.search(r"BRA.* 0x(\w+)", text), at) for at, text in code)
    loops = [(int(jump[1], 16), end) for jump, end in jumps if jump and int(jump[1], 16) < end]
    return [
        [text for at, text in code if first <= at <= end]
        for first, end in loops
        if not any(first <= other and last < end for other, last in loops)
    ]


def count(loop: list[str], operation: str) -> int:
    return sum(bool(re.search(operation, text)) for text in loop)


def main() -> bool:
    listing = subprocess.check_output(["cuobjdump", "-sass", "-arch", "sm_90", PROGRAM], text=True)
    kernels = subprocess.check_output(["c++filt"], input=listing, text=True).split("Function : ")
    print_header("loop over inputs", "instructions per input", "generic loads")
    good = True
    for name, rule, members, floats, arithmetic in LOOPS:
        kernel = next(one for one in kernels if f"update_kernel<cavity::kernels::{rule}" in one)
        # A longer one of the same kind is for the inputs that some members lack.
        loop = min(
            (
                loop
                for loop in innermost_loops(kernel)
                if count(loop, "LDS") == members * floats
                and count(loop, "FMUL|FADD") == members * arithmetic
            ),
            key=len,
        )
        generic = count(loop, r"\bLD\.")
        print_row(name, f"{len(loop) / members:.0f}", generic)
        if rule == "PottsRule<4>":
            good = len(loop) <= POTTS_GOAL * members and generic == 0
    return good


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
