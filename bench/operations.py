#!/usr/bin/env python3
"""Counts the instructions in an update, and gives the rates that would limit an H100.

Callgrind runs the AVX2 kernels at two lengths. What a vector of 8 updates takes there stands in for
what a CUDA thread takes. So the counts are measured, and the limits are predictions.
"""

import re
import subprocess

from program import PROGRAM, ROOT, print_header, print_row

# NVIDIA's figures for the H100 SXM: 3.35 TB/s, and 67 TFLOPS at two for each instruction.
BYTES_PER_SECOND = 3.35e12
INSTRUCTIONS_PER_SECOND = 33.5e12
LANES = 8

TREE = "--population 16384 --replicas 16 --depth"
GRAPH = "--degree 3 --n 4096"
BP = f"{GRAPH} --replicas 8 --start random --precision float --damping 0.9999 --max-iterations"
SAMPLE = f"{GRAPH} --replicas 256 --sweeps 16 --warmup"
# The command, the option for its length, the updates in a step, and the bytes in an update.
CASES = [
    ("reconstruct potts --q 5 --children 2 --eps 0.22", TREE, 2**18, 60),
    ("reconstruct potts --q 4 --children 9 --eps 0.995", TREE, 2**18, 160),
    ("reconstruct potts --q 15 --children 2 --eps 0.28", TREE, 2**18, 180),
    ("reconstruct coloring --q 4 --poisson 8.5", TREE, 2**18, 152),
    ("reconstruct channel --matrix examples/channels/coloring4.csv --children 9", TREE, 2**18, 160),
    ("reconstruct hard-core --fugacity 2 --poisson 3", TREE, 2**18, 96),
    ("reconstruct nae --arity 5 --alpha 10", TREE, 2**18, 448),
    ("reconstruct ksat --arity 4 --alpha 9.7", TREE, 2**18, 1051),
    ("rs ising --beta 0.5 --field 0.1 --poisson 3", TREE, 2**18, 64),
    ("rs ksat --arity 4 --alpha 9.7", TREE, 2**18, 526),
    ("rs ldpc --degree 3 --arity 6 --medium bsc --noise 0.09", TREE, 2**18, 72),
    ("bp ising --beta 0.4 --field 0.1", BP, 3 * 4096 * 8, 16),
    ("bp potts --q 4 --beta 0.8 --field 0.2", BP, 3 * 4096 * 8, 64),
    ("sample ising --beta 0.4 --field 0.1", SAMPLE, 4096 * 256, 5 / 8),
    ("sample potts --q 4 --beta 0.8 --field 0.2", SAMPLE, 4096 * 256, 20),
]


def instructions(arguments: str) -> int:
    callgrind = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    command = [*callgrind, PROGRAM, *arguments.split(), "--backend", "cpu", "--threads", "1"]
    report = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)
    found = re.search(r"Collected : (\d+)", report.stderr)
    if found is None or report.returncode not in (0, 3):
        raise SystemExit(f"failed: cavity {arguments}\n{report.stderr}")
    return int(found[1])


if __name__ == "__main__":
    print_header("update", "bytes", "instructions", "memory allows", "arithmetic allows")
    for case, length, updates, size in CASES:
        short, long = (instructions(f"{case} {length} {steps}") for steps in (4, 8))
        count = (long - short) / (4 * updates) * LANES
        limits = (BYTES_PER_SECOND / size, INSTRUCTIONS_PER_SECOND / count)
        print_row(f"`{case}`", size, f"{count:.0f}", *(f"{rate / 1e9:.3g}" for rate in limits))
