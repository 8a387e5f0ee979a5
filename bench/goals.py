#!/usr/bin/env python3
"""Measures the speed and memory goals on the CPU backend. It needs 4 GB of memory."""

import subprocess
import tempfile
import time
from pathlib import Path

from program import PROGRAM, Row, print_header, print_row, run


def seconds_of(arguments: str) -> float:
    began = time.monotonic()
    subprocess.run([PROGRAM, *arguments.split()], stderr=subprocess.DEVNULL, check=False)
    return time.monotonic() - began


def large_graphs() -> None:
    size = "--degree 3 --n 1e7"
    peak = run(f"bp ising --beta 0.4 --field 0.1 {size} --backend cpu").peak_bytes
    print_row(f"peak memory of `bp ising {size}`", "1.2 GB", f"{peak / 1e9:.2f}")
    with tempfile.TemporaryDirectory() as folder:
        for name, instance in (
            ("list.txt", size),
            ("graph.col", size),
            ("graph.mtx", size),
            ("formula.cnf", "ksat --arity 3 --alpha 4.2 --n 2e6"),
            ("model.uai", "ksat --arity 3 --alpha 4.2 --n 5e5"),
        ):
            file = Path(folder) / name
            seconds = seconds_of(f"graph generate {instance} --to {file}")
            if name == "list.txt":
                print_row(f"`graph generate {size}`, with writing", "10 s", f"{seconds:.1f}")
            # Without its --beta, the model is refused as soon as the file has been read.
            times = sorted(seconds_of(f"exact ising --graph {file}") for _ in range(3))
            rate = file.stat().st_size / times[1] / 1e6
            print_row(f"reading {file.suffix}, {instance}", "100 MB/s", f"{rate:.0f}")
            file.unlink()


def population_goals(rows: list[Row]) -> None:
    """`rows` are those of `cavity bench` on one thread."""
    for row in rows:
        if row["backend"] == "cpu" and not row["case"].startswith(("bp", "sample", "peel")):
            print_row(
                f"one core, {row['case']}",
                f"{30 if row['case'].startswith('four') else 15} times, 60% of a copy",
                f"{row['speedup']:.0f}, {row['share_of_copy']:.0%}",
            )
    cached = run("bench --backend cpu --threads 2 --population 8192").rows
    one, two = (
        row["updates_per_second"]
        for row in cached
        if row["backend"] == "cpu" and row["case"].startswith("four")
    )
    print_row("two threads over one, at population 8192", "1.7 times", f"{two / one:.2f}")


def main() -> None:
    print_header("what", "goal", "measured")
    rows = run("bench --backend cpu --threads 1").rows
    rates = {row["case"]: row["updates_per_second"] for row in rows if row["backend"] == "cpu"}
    for case, goal in (("sample ising", 390), ("sample potts q=4", 32), ("peel arity=3", 30)):
        print_row(f"million updates a second on one core, {case}", goal, f"{rates[case] / 1e6:.0f}")
    system = "solve --arity 3 --equations 1e5 --alpha 0.9"
    print_row(f"`{system}`", "60 s", f"{run(system).seconds:.1f}")
    population_goals(rows)

    for command, seconds in (
        ("threshold coloring --q 4 --vary poisson", 10),
        ("threshold coloring --q 4 --vary poisson --tol 3e-4", 20),
        ("threshold potts --q 4 --children 9 --antiferro --tol 5e-6", 10),
    ):
        times = sorted(
            run(f"{command} --backend cpu --threads 2 --seed {seed}").seconds
            for seed in range(1, 8)
        )
        print_row(
            f"`{command}`, 7 seeds", f"{seconds} s", f"median {times[3]:.1f}, most {times[-1]:.1f}"
        )

    diagram = "threshold ksat --arity 4 --kind clustering,condensation,satisfiability --tol 0.01"
    print_row(f"`{diagram}`", "300 s", f"{run(f'{diagram} --backend cpu --threads 2').seconds:.0f}")

    for command in (
        "bounds potts --q 100 --children 2",
        "bounds potts --q 6 --children 50 --antiferro",
    ):
        print_row(f"`{command}`", "quick", f"{run(command).seconds:.2f}")

    large_graphs()
    members, q = 10**8, 4
    peak = run(
        f"reconstruct coloring --q {q} --poisson 9 --depth 2 --backend cpu "
        f"--population {members} --replicas 2"
    ).peak_bytes
    print_row(
        "peak memory over two copies of 1e8 members", "1.1", f"{peak / (8 * q * members):.3f}"
    )


if __name__ == "__main__":
    main()
