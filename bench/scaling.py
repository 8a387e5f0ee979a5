#!/usr/bin/env python3
"""Runs each command at a usual size and at ten times that. Time and memory should grow tenfold."""

import tempfile

from program import print_header, print_row, run

ISING = "ising --beta 0.4 --field 0.1"
# The command, with a place for its size, and the usual size.
CASES = [
    ("threshold potts --q 4 --children 9 --antiferro --tol 3e-5 --population {}", 16384),
    ("reconstruct potts --q 5 --children 2 --eps 0.2 --population {}", 10**5),
    ("reconstruct coloring --q 4 --poisson 9 --depth 20 --replicas 2 --population {}", 10**6),
    (f"rs {ISING} --poisson 3 --population {{}}", 10**5),
    ("survey coloring --q 3 --poisson 4.7 --population {}", 10**5),
    ("bounds potts --children 2 --q {}", 12),
    ("theory curie-weiss --beta 1.2 --n {}", 10**6),
    ("graph generate --degree 3 --n {0} --to FOLDER/{0}.txt", 10**6),
    ("graph info FOLDER/{}.txt", 10**6),
    ("graph convert FOLDER/{0}.txt --to FOLDER/{0}.mtx", 10**6),
    (f"bp {ISING} --degree 3 --n {{}}", 10**6),
    ("bp ksat --arity 3 --alpha 3 --n {}", 10**5),
    (f"exact {ISING} --children 1 --tree-depth {{}}", 10**5),
    (f"sample {ISING} --degree 3 --sweeps 256 --warmup 64 --replicas 64 --n {{}}", 10**5),
    ("peel --arity 3 --alpha 0.82 --samples 100 --equations {}", 10**5),
    ("solve --arity 3 --alpha 0.8 --equations {}", 10**6),
    ("solve --arity 3 --alpha 0.9 --equations {}", 10**5),
]

if __name__ == "__main__":
    print_header("command", "N", "s", "at 10 N", "MB", "at 10 N")
    with tempfile.TemporaryDirectory() as folder:
        for command, size in CASES:
            runs = [run(command.format(n).replace("FOLDER", folder)) for n in (size, 10 * size)]
            print_row(
                f"`{command.format('N').replace('FOLDER/', '')}`",
                size,
                *(f"{one.seconds:.2f}" for one in runs),
                *(f"{one.peak_bytes / 1e6:.0f}" for one in runs),
            )
