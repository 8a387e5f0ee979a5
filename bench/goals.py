#!/usr/bin/env python3
"""Measures the speed and memory goals on the CPU backend. It needs 4 GB of memory."""

from program import print_header, print_row, run


def main() -> None:
    print_header("what", "goal", "measured")
    rows = run("bench --backend cpu --threads 1").rows
    speedups = {row["case"]: row["speedup"] for row in rows if row["backend"] == "cpu"}
    for case, goal in (
        ("four Potts cases", 20),
        ("coloring q=4 poisson=8.5", 10),
        ("dense 4x4 k=3", 10),
    ):
        print_row(f"one core over `reference`, {case}", f"{goal} times", f"{speedups[case]:.0f}")

    for command in (
        "threshold coloring --q 4 --vary poisson",
        "threshold potts --q 4 --children 9 --antiferro --tol 5e-6",
    ):
        times = sorted(
            run(f"{command} --backend cpu --threads 2 --seed {seed}").seconds
            for seed in range(1, 8)
        )
        print_row(f"`{command}`, 7 seeds", "10 s", f"median {times[3]:.1f}, most {times[-1]:.1f}")

    for command in (
        "bounds potts --q 100 --children 2",
        "bounds potts --q 6 --children 50 --antiferro",
    ):
        print_row(f"`{command}`", "quick", f"{run(command).seconds:.2f}")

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
