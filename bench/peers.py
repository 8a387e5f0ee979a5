#!/usr/bin/env python3
"""Times belief propagation beside PGMax and graph-tool, on one core and one 3-regular graph.

Usage: peers.py [--pgmax PYTHON] [--graph-tool PYTHON], with an interpreter that has each package.
The figures in the docs are from `pip install pgmax jax==0.4.38` and conda-forge's graph-tool-base.
"""

import argparse
import importlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from program import PROGRAM, print_header, print_row, run

VERTICES = 100_000
# The model's options for cavity, its states, and the log weights of equal states and of state 0.
MODELS = {
    "Ising": ("ising --beta 0.4 --field 0.1", 2, 0.8, 0.2),
    "Potts, q = 4": ("potts --q 4 --beta 0.8 --field 0.2", 4, 0.8, 0.2),
}
# PGMax is 13 times slower with the runtime that this version of JAX takes by default.
XLA_SETTINGS = ["--xla_cpu_use_thunk_runtime=false", ""]
ROUNDS = 3


def sweeps_per_second(sweep: Callable[[int], object]) -> float:
    """From the difference of two lengths, so that no setup counts."""

    def seconds(count: int) -> float:
        began = time.perf_counter()
        sweep(count)
        return time.perf_counter() - began

    short, long = (min(seconds(count) for _ in range(3)) for count in (5, 25))
    return 20 / (long - short)


def time_pgmax(edges: list[list[int]], q: int, same: float, field: float) -> float:
    np, jax = importlib.import_module("numpy"), importlib.import_module("jax")
    fgraph, fgroup, infer, vgroup = (
        importlib.import_module(f"pgmax.{name}") for name in ("fgraph", "fgroup", "infer", "vgroup")
    )
    spins = vgroup.NDVarArray(num_states=q, shape=(VERTICES,))
    graph = fgraph.FactorGraph(variable_groups=spins)
    pairs = [[spins[u], spins[v]] for u, v in edges]
    graph.add_factors(
        fgroup.PairwiseFactorGroup(
            variables_for_factors=pairs, log_potential_matrix=same * np.eye(q)
        )
    )
    solver = infer.build_inferer(graph.bp_state, backend="bp")
    arrays = solver.init(evidence_updates={spins: np.tile(field * np.eye(q)[0], (VERTICES, 1))})
    step = jax.jit(
        lambda state, count: solver.run(state, num_iters=count, damping=0, temperature=1),
        static_argnums=1,
    )
    return sweeps_per_second(lambda count: jax.block_until_ready(step(arrays, count)))


def time_graph_tool(edges: list[list[int]], q: int, same: float, field: float) -> float:
    np, gt = importlib.import_module("numpy"), importlib.import_module("graph_tool")
    dynamics = importlib.import_module("graph_tool.dynamics")
    graph = gt.Graph(directed=False)
    graph.add_edge_list(edges)
    # Its weights are energies.
    fields = graph.new_vp("vector<double>", val=-field * np.eye(q)[0])
    state = dynamics.GenPottsBPState(graph, f=-same * np.eye(q), theta=fields)
    return max(
        sweeps_per_second(lambda count, both=both: state.iterate(niter=count, parallel=both))  # type: ignore[misc]
        for both in (False, True)
    )


def time_peer(name: str, python: str | None, file: Path, model: str) -> float:
    if python is None:
        return 0
    rates = []
    for flags in XLA_SETTINGS if name == "pgmax" else [""]:
        environment = {**os.environ, "XLA_FLAGS": flags, "OMP_NUM_THREADS": "1"}
        command = [python, __file__, "--inside", name, str(file), model]
        rates.append(float(subprocess.check_output(command, env=environment)))
    return max(rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pgmax")
    parser.add_argument("--graph-tool")
    parser.add_argument("--inside", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        name, file, model = options.inside
        lines = Path(file).read_text().splitlines()[1:]
        edges = [[int(word) for word in line.split()] for line in lines]
        timer = time_pgmax if name == "pgmax" else time_graph_tool
        print(2 * len(edges) * timer(edges, *MODELS[model][1:]))
        return

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder) / "graph.txt"
        generate = f"graph generate --degree 3 --n {VERTICES} --to {graph}"
        subprocess.check_call([PROGRAM, *generate.split()])
        print_header("million messages a second", "cavity", "PGMax", "graph-tool", "ratio")
        for model, (arguments, *_) in MODELS.items():
            command = f"bp {arguments} --graph {graph} --backend cpu --threads 1 --start positive"
            ours = max(run(command).rows[0]["updates_per_second"] for _ in range(ROUNDS))
            peers = [
                time_peer("pgmax", options.pgmax, graph, model),
                time_peer("graph-tool", options.graph_tool, graph, model),
            ]
            ratio = f"{ours / max(peers):.1f}" if max(peers) > 0 else ""
            print_row(model, *(f"{rate / 1e6:.1f}" for rate in (ours, *peers)), ratio)


if __name__ == "__main__":
    main()
