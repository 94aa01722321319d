"""Times a built model's solve until its values are back in it: directly, and through Espalier.

round_trip.py pyomo|pulp scip|highs COLUMNS SCIP_PROGRAM

The model picks two of each ten columns at least cost. It is easy, so that writing and reading weigh as much as they can.
"""

import gc
import json
import random
import resource
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import espalier

GROUP = 10
# A built model: how to solve it directly and through Espalier, and how to read its objective.
Built = tuple[Callable[[], Any], Callable[[], Any], Callable[[], float]]


def with_pyomo(costs: list[int], engine: str, scip: str) -> Built:
    import pyomo.environ as pyo

    m = pyo.ConcreteModel()
    m.x = pyo.Var(range(len(costs) // GROUP), range(GROUP), domain=pyo.Binary)
    m.pick = pyo.Constraint(
        range(len(costs) // GROUP),
        rule=lambda m, g: sum(m.x[g, k] for k in range(GROUP)) >= 2,
    )
    m.cost = pyo.Objective(
        expr=sum(cost * x for cost, x in zip(costs, m.x.values(), strict=True))
    )
    if engine == "scip":
        direct, options = pyo.SolverFactory("scip", executable=scip), {}
    else:
        direct, options = pyo.SolverFactory("highs"), {"threads": 1, "mip_rel_gap": 0}
    return (
        lambda: direct.solve(m, options=options),
        lambda: espalier.solve(m, engine=engine, threads=1, progress=False),
        lambda: pyo.value(m.cost),
    )


def with_pulp(costs: list[int], engine: str, scip: str) -> Built:
    import pulp

    problem = pulp.LpProblem("pick")
    x = [problem.add_variable(f"x_{j}", cat="Binary") for j in range(len(costs))]
    problem += pulp.lpSum(cost * v for cost, v in zip(costs, x, strict=True))
    for first in range(0, len(x), GROUP):
        problem += pulp.lpSum(x[first : first + GROUP]) >= 2
    if engine == "scip":
        direct = pulp.SCIP_CMD(path=scip, msg=False)
    else:
        direct = pulp.HiGHS(msg=False, threads=1, gapRel=0)
    return (
        lambda: problem.solve(direct),
        lambda: espalier.solve(problem, engine=engine, threads=1, progress=False),
        lambda: pulp.value(problem.objective),
    )


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def main() -> None:
    library, engine, columns, scip = sys.argv[1:]
    draw = random.Random(1)
    costs = [draw.randint(1, 1000) for _ in range(int(columns))]
    optimum = sum(
        sum(sorted(costs[first : first + GROUP])[:2])
        for first in range(0, len(costs), GROUP)
    )
    build = with_pyomo if library == "pyomo" else with_pulp
    walls: list[list[float]] = [[], []]
    cpus: list[list[float]] = [[], []]
    for _ in range(21 if len(costs) < 10_000 else 3):
        for side in (0, 1):
            # A new model each time, as some interfaces keep the last one loaded.
            built = build(costs, engine, scip)
            gc.collect()
            wall, cpu = time.perf_counter(), processor_time()
            built[side]()
            walls[side].append(time.perf_counter() - wall)
            cpus[side].append(processor_time() - cpu)
            if abs(built[2]() - optimum) > 0.5:
                sys.exit(f"side {side} found {built[2]()}, not {optimum}")
            del built
    times = [{"wall": median(walls[k]), "cpu": median(cpus[k])} for k in (0, 1)]
    print(json.dumps({"direct": times[0], "espalier": times[1]}))


if __name__ == "__main__":
    main()
