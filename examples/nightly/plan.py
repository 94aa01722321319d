"""Chooses, each night, which depots open and which stores they serve. docs/nightly.md walks through it."""

import argparse
import math
import random
from datetime import date, timedelta
from typing import Any

import espalier
import pyomo.environ as pyo

DEPOTS = ["Aachen", "Bonn", "Celle", "Dessau", "Erfurt", "Fulda", "Gera", "Hof"]
STORES = range(1, 61)
CAPACITY, OPENING_COST = 300, 900


def build(night: date, closed: list[str]) -> Any:
    """The map and the orders are made up. Yours would come from a database."""
    land, orders = random.Random(1), random.Random(night.toordinal())
    places = {name: (land.random(), land.random()) for name in [*DEPOTS, *STORES]}
    pallets = {store: land.randint(10, 35) + orders.randint(-4, 4) for store in STORES}
    km = {(d, s): 100 * math.dist(places[d], places[s]) for d in DEPOTS for s in STORES}
    near = {s: sorted(DEPOTS, key=lambda d: km[d, s])[:3] for s in STORES}
    routes = [(d, s) for s in STORES for d in near[s]]

    m = pyo.ConcreteModel(f"deliveries-{night}")
    m.open = pyo.Var(DEPOTS, domain=pyo.Binary)
    m.route = pyo.Var(routes, domain=pyo.Binary)
    m.cost = pyo.Objective(
        expr=OPENING_COST * sum(m.open.values())
        + sum(round(km[d, s] * pallets[s] / 10) * m.route[d, s] for d, s in routes)
    )
    m.served = pyo.Constraint(
        STORES, rule=lambda m, s: sum(m.route[d, s] for d in near[s]) == 1
    )
    m.capacity = pyo.Constraint(
        DEPOTS,
        rule=lambda m, d: (
            sum(pallets[s] * m.route[d, s] for s in STORES if d in near[s])
            <= CAPACITY * m.open[d]
        ),
    )
    m.closed = pyo.Constraint(closed, rule=lambda m, d: m.open[d] == 0)
    return m


def plan(night: date, closed: list[str], policy: str | None) -> None:
    model = build(night, closed)
    result = espalier.solve(
        model,
        policy=policy,
        time_limit=60,
        gap="0.1%",
        history="deliveries",
        output="results",
        progress=False,
    )
    if result.has_solution:
        depots = [d for d in DEPOTS if model.open[d].value > 0.5]
        print(night, f"cost {result.objective:.0f}, open:", *depots)
    else:
        rows = [
            name for name in result.conflict if "=" not in name
        ]  # the rest are bounds
        print(night, result.status, *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("night", type=date.fromisoformat)
    parser.add_argument("--nights", type=int, default=1)
    parser.add_argument("--closed", nargs="*", choices=DEPOTS, default=[])
    parser.add_argument("--policy")
    args = parser.parse_args()
    for later in range(args.nights):
        plan(args.night + timedelta(later), args.closed, args.policy)
