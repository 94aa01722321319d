"""Solves the job shop on standard input with CP-SAT, and prints the outcome as JSON."""

import json
import sys
import time
from collections import defaultdict
from typing import Any

import ortools
from ortools.sat.python import cp_model

Operation = dict[str, Any]


def add_operation(
    model: Any, operation: Operation, horizon: int, machines: dict[int, list[Any]]
) -> tuple[Any, Any, list[Any]]:
    """Returns the operation's start, its end, and a literal for each choice of machine."""
    choices = operation["Choices"]
    start = model.new_int_var(operation["Release"], horizon, "")
    if len(choices) == 1:
        duration = choices[0]["Duration"]
        if duration > 0:
            machines[choices[0]["Machine"]].append(
                model.new_fixed_size_interval_var(start, duration, "")
            )
        return start, start + duration, []

    # The form of OR-Tools' own flexible job-shop example: a master interval, and an optional one for each machine.
    end = model.new_int_var(0, horizon, "")
    length = model.new_int_var_from_domain(
        cp_model.Domain.from_values([c["Duration"] for c in choices]), ""
    )
    model.new_interval_var(start, length, end, "")
    literals = [model.new_bool_var("") for _ in choices]
    model.add_exactly_one(literals)
    for choice, chosen in zip(choices, literals, strict=True):
        own_start = model.new_int_var(0, horizon, "")
        model.add(own_start == start).only_enforce_if(chosen)
        model.add(length == choice["Duration"]).only_enforce_if(chosen)
        if choice["Duration"] > 0:
            interval = model.new_optional_fixed_size_interval_var(
                own_start, choice["Duration"], chosen, ""
            )
            machines[choice["Machine"]].append(interval)
    return start, end, literals


def main() -> None:
    request = json.load(sys.stdin)
    jobs = [job["Operations"] for job in request["Shop"]["Jobs"]]
    operations = [operation for job in jobs for operation in job]
    horizon = max(o["Release"] for o in operations) + sum(
        max(c["Duration"] for c in o["Choices"]) for o in operations
    )

    model = cp_model.CpModel()
    makespan = model.new_int_var(0, horizon, "makespan")
    machines: dict[int, list[Any]] = defaultdict(list)
    variables = [
        [add_operation(model, operation, horizon, machines) for operation in job]
        for job in jobs
    ]
    for job in variables:
        for (_, end, _), following in zip(
            job, [start for start, _, _ in job[1:]] + [makespan], strict=True
        ):
            model.add(end <= following)
    for intervals in machines.values():
        model.add_no_overlap(intervals)
    model.minimize(makespan)

    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = request["Limit"]
    solver.parameters.num_workers = request["Threads"]
    solver.parameters.random_seed = request["Seed"]
    if request["NoLP"]:
        solver.parameters.linearization_level = 0
    cpu = time.process_time()
    status = solver.solve(model)
    answer = {
        "Version": ortools.__version__,
        "Proved": status == cp_model.OPTIMAL,
        "Bound": round(solver.best_objective_bound),
        "Seconds": solver.wall_time,
        "CPU": time.process_time() - cpu,
    }
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):

        def place(
            operation: Operation, start: Any, literals: list[Any]
        ) -> dict[str, int]:
            chosen = next(
                (
                    k
                    for k, literal in enumerate(literals)
                    if solver.boolean_value(literal)
                ),
                0,
            )
            return {
                "Machine": operation["Choices"][chosen]["Machine"],
                "Start": solver.value(start),
            }

        answer["Schedule"] = [
            [
                place(operation, start, literals)
                for operation, (start, _, literals) in zip(job, placed, strict=True)
            ]
            for job, placed in zip(jobs, variables, strict=True)
        ]
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
