"""Writes a random job shop as a MILP, as a user of Pyomo or PuLP would.

usage: write.py FOLDER JOBS MACHINES SEED TOOL:FORM...
"""

import itertools
import random
import sys
from pathlib import Path
from typing import Any


class PuLP:
    def __init__(self) -> None:
        import pulp

        self.pulp = pulp
        self.problem = pulp.LpProblem("shop")
        self.names = (f"x{i}" for i in itertools.count())

    def real(self, upper: float | None = None) -> Any:
        return self.pulp.LpVariable(next(self.names), 0, upper)

    def binary(self) -> Any:
        return self.pulp.LpVariable(next(self.names), cat="Binary")

    def add(self, row: Any) -> None:
        self.problem += row

    def write(self, objective: Any, path: Path) -> None:
        self.problem.setObjective(objective + 0)
        self.problem.writeLP(str(path))


class Pyomo:
    def __init__(self) -> None:
        import pyomo.environ as pyo

        self.pyo = pyo
        self.model = pyo.ConcreteModel()
        self.model.reals = pyo.VarList(domain=pyo.NonNegativeReals)
        self.model.binaries = pyo.VarList(domain=pyo.Binary)
        self.model.rows = pyo.ConstraintList()
        self.disjunctions = 0

    def real(self, upper: float | None = None) -> Any:
        variable = self.model.reals.add()
        variable.setub(upper)
        return variable

    def binary(self) -> Any:
        return self.model.binaries.add()

    def add(self, row: Any) -> None:
        self.model.rows.add(row)

    def either(self, first: Any, second: Any) -> None:
        from pyomo.gdp import Disjunction

        self.disjunctions += 1
        disjunction = Disjunction(expr=[[first], [second]])
        self.model.add_component(f"either{self.disjunctions}", disjunction)

    def write(self, objective: Any, path: Path) -> None:
        self.model.objective = self.pyo.Objective(expr=objective)
        if self.disjunctions:
            self.pyo.TransformationFactory("gdp.bigm").apply_to(self.model)
        self.model.write(str(path))


def by_machine(tool: Any, routes: list[list[dict[int, float]]], horizon: float) -> Any:
    """Adds the model of Özgüven et al., with times for each machine of a step."""
    makespan = tool.real()
    on_machine: dict[int, list[tuple[Any, Any]]] = {}
    for route in routes:
        ready: Any = 0
        for step in route:
            spans = {m: (tool.real(), tool.real(), tool.binary()) for m in step}
            tool.add(sum(chosen for _, _, chosen in spans.values()) == 1)
            tool.add(sum(start for start, _, _ in spans.values()) >= ready)
            ready = sum(end for _, end, _ in spans.values())
            for m, (start, end, chosen) in spans.items():
                tool.add(start + end <= horizon * chosen)
                tool.add(end >= start + step[m] - horizon * (1 - chosen))
                on_machine.setdefault(m, []).append((start, end))
        tool.add(makespan >= ready)
    for uses in on_machine.values():
        for (start_a, end_a), (start_b, end_b) in itertools.combinations(uses, 2):
            y = tool.binary()
            tool.add(start_a >= end_b - horizon * y)
            tool.add(start_b >= end_a - horizon * (1 - y))
    return makespan


def write(
    tool: Any, form: str, jobs: int, machines: int, seed: int, path: Path
) -> None:
    rng = random.Random(seed)
    # Durations are Taillard's. Each step maps its machines to them.
    routes = [
        [{m: float(rng.randint(1, 99))} for m in rng.sample(range(machines), machines)]
        for _ in range(jobs)
    ]
    for step in itertools.chain.from_iterable(routes):
        if form.startswith("flexible") and rng.random() < 0.3:
            step.setdefault(rng.randrange(machines), rng.randint(1, 99))
        if form in ("decimal", "setups"):
            for m in step:
                step[m] += 10 if form == "setups" else rng.randrange(100) / 100
    horizon = sum(max(step.values()) + 10 for route in routes for step in route) + 200

    if form == "flexible-by-machine":
        tool.write(by_machine(tool, routes, horizon), path)
        return

    makespan, objective = tool.real(), 0
    on_machine: list[list[tuple[Any, float, Any]]] = [[] for _ in range(machines)]
    starts = []
    for route in routes:
        ready: Any = rng.randint(0, 200) if form in ("decimal", "tardiness") else 0
        due = ready + round(1.3 * sum(min(step.values()) for step in route))
        for step in route:
            start = tool.real(horizon if form == "disjunctions" else None)
            starts.append(start)
            chosen = {m: tool.binary() if len(step) > 1 else 1 for m in step}
            if len(step) > 1:
                tool.add(sum(chosen.values()) == 1)
            tool.add(start >= ready)
            ready = start + sum(step[m] * chosen[m] for m in step)
            for m in step:
                on_machine[m].append((start, step[m], chosen[m]))
        if form == "tardiness":
            late = tool.real()
            tool.add(late >= ready - due)
            objective += rng.choice([1, 2, 2, 2, 4]) * late
        else:
            tool.add(makespan >= ready)

    for uses in on_machine:
        for (a, pa, xa), (b, pb, xb) in itertools.combinations(uses, 2):
            if form == "setups":
                pa, pb = pa + rng.randint(0, 10), pb + rng.randint(0, 10)
            if form == "disjunctions":
                tool.either(b >= a + pa, a >= b + pb)
                continue
            y = tool.binary()
            if form == "liao":
                tool.add(horizon * y + a - b - pb == tool.real(horizon - pa - pb))
                continue
            other = 1 - y
            if form == "two-binaries":
                other = tool.binary()
                tool.add(y + other == 1)
            tool.add(b >= a + pa - horizon * (3 - y - xa - xb))
            tool.add(a >= b + pb - horizon * (3 - other - xa - xb))

    if form == "side-row":  # three orders must on average end early
        ends = [starts[(j + 1) * machines - 1] for j in range(3)]
        tool.add(sum(ends) <= 3 * 60 * machines)
    tool.write(objective if form == "tardiness" else makespan, path)


def main() -> None:
    folder, jobs, machines, seed, *names = sys.argv[1:]
    for name in names:
        tool, form = name.split(":")
        path = Path(folder) / f"{tool}-{form}-{jobs}x{machines}-{seed}.lp"
        writer = {"pulp": PuLP, "pyomo": Pyomo}[tool]()
        write(writer, form, int(jobs), int(machines), int(seed), path)


main()
