#!/usr/bin/env python3
"""Counts the instructions in an update on an instance, and gives an H100's limits.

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

GRAPH = "--degree 3 --n 4096"
BP = f"{GRAPH} --replicas 8 --start random --precision float --damping 0.9999 --max-iterations"
SAMPLE = f"{GRAPH} --replicas 256 --sweeps 16 --warmup"
# The command, the option for its length, the updates in a step, and the bytes in an update.
CASES = [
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
