"""Random commands whose answers are known from a recursion of one number, solved here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

Map = Callable[[float], float]
GRID = [1 / (1 + math.exp(-i / 200)) for i in range(-3600, 3601)]


@dataclass
class Case:
    command: str
    column: str
    truths: list[float]
    """One for each row. None at all means a row of `none`."""


def bisect(without: float, holding: float, holds: Callable[[float], bool]) -> float:
    for _ in range(60):
        middle = (without + holding) / 2
        without, holding = (without, middle) if holds(middle) else (middle, holding)
    return holding


def follow(step: Map, start: float, depth: int | None) -> float:
    """An increasing map takes a start to the nearest fixed point in the direction that it moves."""
    if depth is not None:
        for _ in range(depth):
            start = step(start)
        return start
    if step(start) == start:
        return start
    if step(start) > start:
        stop = next((x for x in GRID if x > start and step(x) <= x), 1.0)
        return bisect(start, stop, lambda x: step(x) <= x)
    stop = next((x for x in reversed(GRID) if x < start and step(x) >= x), 0.0)
    return bisect(start, stop, lambda x: step(x) >= x) if stop > 0 else 0.0


def jump(needed: Map, start: float) -> float | None:
    """The signal at which a start first reaches the upper branch, if it jumps there."""
    values = [needed(x) for x in GRID]
    folds = [i for i in range(1, len(GRID) - 1) if values[i - 1] > values[i] < values[i + 1]]
    folds = [i for i in folds if GRID[i] > 1e-4 and values[i] > 0]
    if not folds:
        return None
    fold = folds[-1]
    low, high = GRID[fold - 1], GRID[fold + 1]
    best = bisect(low, high, lambda x: needed(x + 1e-7) > needed(x - 1e-7))
    if start >= best:
        return needed(best)
    barrier = [v for x, v in zip(GRID[:fold], values[:fold], strict=True) if x > start]
    return max([needed(best), *barrier, needed(start) if start > 0 else 0])


def beside(random: Random, critical: float) -> float:
    """Half of these are within 1% of the transition, and so a third of all commands."""
    reach = random.choice([0.01, 0.25])
    return round(critical * (1 + random.uniform(-reach, reach)), 6)


def start_and_depth(random: Random, starts: list[float]) -> tuple[float, int | None, str]:
    start = random.choice([1, 1, *starts])
    depth = random.choice([None, None, None, 3, 20, 150])
    words = (f" --init {start}" if start < 1 else "") + (f" --depth {depth}" if depth else "")
    return start, depth, words


def changes(values: range, side: Callable[[int], bool], before: bool | None = None) -> list[float]:
    sides = [side(values[0]) if before is None else before, *map(side, values)]
    return [value for i, value in enumerate(values) if sides[i] != sides[i + 1]]


def xorsat(random: Random) -> Case:
    arity = random.randint(3, 8)
    reveal = random.choice([0, 0, round(random.uniform(0.02, 0.25), 3)])
    start, depth, _ = start_and_depth(random, [round(random.uniform(0.45, 0.95), 2), 0.0])
    start = 1 if start == 0 and reveal == 0 else start
    seen = (f" --reveal {reveal}" if reveal else "") + (f" --init {start}" if start < 1 else "")

    def needed(x: float) -> float:
        return -math.log((1 - x) / (1 - reveal)) / (arity * x ** (arity - 1))

    def limit(alpha: float, size: int, shown: float, first: float, steps: int | None) -> float:
        return follow(
            lambda x: 1 - (1 - shown) * math.exp(-size * alpha * x ** (size - 1)), first, steps
        )

    critical = jump(needed, start)
    kind = random.random()
    if kind < 0.3 and (critical or 0) < 100:
        return Case(
            f"threshold xorsat --arity {arity}{seen}", "threshold", [critical] if critical else []
        )
    if kind < 0.36:
        alpha = round(random.uniform(0.3, 0.9), 2)
        found = changes(range(2, 33), lambda size: limit(alpha, size, 0, 1, None) > 1e-6)
        return Case(f"threshold xorsat --alpha {alpha} --vary arity", "threshold", found)
    if kind < 0.42:
        # The core has as many equations as variables.
        def excess(alpha: float) -> float:
            x = limit(alpha, arity, 0, 1, None)
            return float(alpha * x**arity - x + arity * alpha * x ** (arity - 1) * (1 - x))

        command = f"threshold xorsat --arity {arity} --kind condensation"
        return Case(command, "threshold", [bisect(0.5, 1.1, lambda alpha: excess(alpha) > 1e-15)])
    alpha = beside(random, critical if critical and critical < 100 else 0.6)
    command = f"reconstruct xorsat --arity {arity} --alpha {alpha}{seen}"
    command += f" --depth {depth}" if depth else ""
    return Case(command, "frozen", [limit(alpha, arity, reveal, start, depth)])


def erasure_code(random: Random) -> Case:
    degree = random.randint(3, 5)
    arity = degree + random.randint(1, 5)
    critical = jump(lambda x: x / (1 - (1 - x) ** (arity - 1)) ** (degree - 1), 1) or 0
    code = f"--degree {degree} --arity {arity}"
    if random.random() < 0.2:
        return Case(f"threshold ldpc {code} --medium bec", "threshold", [critical])
    noise = beside(random, critical)
    depth = random.choice([None, None, 5, 40])
    # A decoder is XORSAT that starts blank, and is shown the bits that arrive.
    known = follow(lambda x: 1 - noise * (1 - x ** (arity - 1)) ** (degree - 1), 0, depth)
    command = f"reconstruct xorsat {code} --reveal {1 - noise:.6f} --init 0"
    return Case(command + (f" --depth {depth}" if depth else ""), "frozen", [known])


def core(random: Random) -> Case:
    k = random.randint(3, 6)
    start, depth, words = start_and_depth(random, [round(random.uniform(0.3, 0.9), 2)])
    init = f" --init {start}" if start < 1 else ""

    def poisson(mean: float) -> float:
        terms = (math.exp(j * math.log(mean) - mean - math.lgamma(j + 1)) for j in range(k - 1, 90))
        return 0 if mean == 0 else sum(terms) if mean < 30 else 1

    def binomial(count: int, x: float) -> float:
        return sum(
            math.comb(count, j) * x**j * (1 - x) ** (count - j) for j in range(k - 1, count + 1)
        )

    chance = round(random.uniform(0.5, 1), 2)
    kind = random.random()
    if kind < 0.1:
        found = changes(
            range(1, 40), lambda n: follow(lambda x: chance * binomial(n, x), 1, None) > 0, False
        )
        return Case(
            f"threshold core --k {k} --control {chance} --vary children", "threshold", found
        )
    if kind < 0.25:
        children = k + random.randint(1, 4)
        survival = jump(lambda x: x / max(binomial(children, x), 1e-300), start) or math.inf
        command = f"threshold core --k {k} --children {children}{init} --vary control"
        return Case(command, "threshold", [survival] if survival < 1 else [])

    # With y the mean number of children that hold, the degree is y/x.
    critical, order = min(
        (y / 500 / (chance * poisson(y / 500)), chance * poisson(y / 500)) for y in range(500, 6000)
    )
    if start < order:
        critical = bisect(critical, 1000, lambda c: chance * poisson(c * start) > start)
    if kind < 0.45:
        command = f"threshold core --k {k} --control {chance}{init} --vary poisson"
        return Case(command, "threshold", [critical])
    mean = beside(random, critical)
    command = f"reconstruct core --k {k} --control {chance} --poisson {mean}{words}"
    return Case(command, "psi", [follow(lambda x: chance * poisson(mean * x), start, depth)])


def percolation(random: Random) -> Case:
    q = random.randint(2, 4)
    model = "coloring --q 2" if q == 2 else f"potts --q {q} --eps 0"
    if random.random() < 0.2:
        vary, critical = random.choice([("poisson", 1), ("alpha", 0.5)])
        return Case(f"threshold {model} --vary {vary}", "threshold", [critical])
    mean = beside(random, 1)
    reveal = random.choice([0, 0, round(random.uniform(0.001, 0.05), 3)])
    start, depth, words = start_and_depth(random, [round(random.uniform(0.01, 0.5), 2)])
    command = f"reconstruct {model} --poisson {mean}{words}" + (
        f" --reveal {reveal}" if reveal else ""
    )
    return Case(
        command, "frozen", [follow(lambda x: 1 - (1 - reveal) * math.exp(-mean * x), start, depth)]
    )


def regular_ising(random: Random) -> Case:
    children = random.randint(2, 7)
    beta = round(random.uniform(0.25, 1), 3)
    kind = random.random()
    if kind < 0.2:
        critical = math.atanh(children**-0.5)
        vary, value = random.choice([("beta", critical), ("temperature", 1 / critical)])
        return Case(f"threshold ising --children {children} --vary {vary}", "threshold", [value])
    if kind < 0.35:
        vary, extra = random.choice([("children", 0), ("degree", 1)])
        least = math.floor(math.tanh(beta) ** -2) + 1
        return Case(f"threshold ising --beta {beta} --vary {vary}", "threshold", [least + extra])
    field = round(random.uniform(0.01, 0.5), 3)
    if kind < 0.55:
        # Against the field, tanh β = tanh((h + B)/k)/tanh h.
        slope = min(
            math.tanh((h / 2000 + field) / children) / math.tanh(h / 2000) for h in range(1, 12000)
        )
        command = f"threshold ising --children {children} --field {field} --kind spinodal"
        return Case(command, "threshold", [math.atanh(slope)])
    if kind < 0.75:
        beta = beside(random, math.atanh(children**-0.5))
        if children * math.tanh(beta) ** 2 < 1:
            return Case(f"reconstruct ising --children {children} --beta {beta}", "psi", [0])
    beta = beside(random, math.atanh(1 / children))

    def passed(m: float, count: int) -> float:
        return math.tanh(field + count * math.atanh(math.tanh(beta) * m))

    cavity = follow(lambda m: passed(m, children), 1, None)
    command = f"rs ising --children {children} --beta {beta} --field {field}"
    return Case(command, "magnetization", [passed(cavity, children + 1)])


FAMILIES: list[Callable[[Random], Case]] = [xorsat, erasure_code, core, percolation, regular_ising]
