"""A shop as the CP-SAT model that PyJobShop makes of it."""

from collections import defaultdict
from itertools import count, pairwise, permutations
from typing import Any

import pyjobshop
from pyjobshop.solvers.ortools import CPModel
from shop import MAKESPAN, Json, Setups, closed_time


def add_task(model: Any, job: Any, operation: Json, horizon: int) -> Any:
    fixed = operation["Fixed"]
    return model.add_task(
        job,
        earliest_start=operation["Release"] if fixed is None else fixed,
        latest_start=horizon if fixed is None else fixed,
        latest_end=horizon,
        allow_breaks=not operation["NoPause"],
    )


def add_job(model: Any, job: Json, horizon: int) -> Any:
    due = job["Due"] or {"Weight": 1, "Time": None}
    return model.add_job(
        weight=due["Weight"], due_date=due["Time"], deadline=job["Deadline"] or horizon
    )


def build(shop: Json, horizon: int) -> tuple[Any, list[list[tuple[Any, list[Any]]]]]:
    model = pyjobshop.Model()
    machines = [
        model.add_machine(breaks=closed_time(shop, m, horizon))
        for m in range(len(shop["Machines"]))
    ]
    resources = [model.add_renewable(r["Count"]) for r in shop["Resources"] or []]
    jobs, users = [], defaultdict(list)
    for job in shop["Jobs"]:
        owner = add_job(model, job, horizon)
        jobs.append(
            [(o, add_task(model, owner, o, horizon)) for o in job["Operations"]]
        )
    for tasks in jobs:
        for (operation, before), (_, after) in pairwise(tasks):
            model.add_end_before_start(before, after, operation["Wait"])
        for operation, task in tasks:
            for other in operation["After"] or []:
                model.add_end_before_start(jobs[other][-1][1], task)
            for choice in operation["Choices"]:
                needs = [resources[r] for r in choice["Needs"] or []]
                held = [machines[choice["Machine"]], *needs]
                model.add_mode(task, held, choice["Duration"], [0] + [1] * len(needs))
                users[choice["Machine"]].append((operation, task))
    setups = Setups(shop)
    for machine, tasks in users.items() if setups.times else []:
        for (first, before), (second, after) in permutations(tasks, 2):
            if gap := setups.between(machine, first, second):
                model.add_setup_time(machines[machine], before, after, gap)
    if shop["Objective"] == MAKESPAN:
        model.set_objective(weight_makespan=1)
    else:
        model.set_objective(weight_total_tardiness=1)

    data = model.data()
    made = CPModel(data)
    numbers = count()

    def variables_of(task: int) -> tuple[Any, list[Any]]:
        modes = [made.variables.mode_vars[m] for m in data.task2modes(task)]
        return made.variables.task_vars[task].start, modes

    return made.model, [[variables_of(next(numbers)) for _ in tasks] for tasks in jobs]
