"""Solves the job shop on standard input with CP-SAT, and prints the outcome as JSON."""

import json
import sys
import threading
import time
from typing import Any

import ortools
from ortools.sat.python import cp_model


def build(request: dict[str, Any]) -> tuple[Any, list[list[tuple[Any, list[Any]]]]]:
    """Returns the model and, for each operation, its start and a literal for each choice."""
    if request["PyJobShop"]:
        import library_model  # only now, as PyJobShop takes long to import

        return library_model.build(request["Shop"], request["Horizon"])
    import expert_model

    return expert_model.build(request["Shop"], request["Horizon"])


def stop_at(solver: Any, cpu_seconds: float) -> None:
    while time.process_time() < cpu_seconds:
        time.sleep(0.02)
    solver.stop_search()


def place(solver: Any, choices: list[Any], start: Any, literals: list[Any]) -> Any:
    chosen = next((k for k, lit in enumerate(literals) if solver.boolean_value(lit)), 0)
    machine = choices[chosen]["Machine"]
    variant = sum(choice["Machine"] == machine for choice in choices[:chosen])
    return {"Machine": machine, "Start": solver.value(start), "Variant": variant}


def main() -> None:
    request = json.load(sys.stdin)
    model, variables = build(request)

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = request["Threads"]
    solver.parameters.random_seed = request["Seed"]
    if request["NoLP"]:
        solver.parameters.linearization_level = 0
        if (
            request["Threads"] > 1
        ):  # the default workers would each turn the LP on again
            solver.parameters.subsolvers.extend(["no_lp", "quick_restart_no_lp"])
    cpu = time.process_time()
    if request["CPULimit"]:
        deadline = cpu + request["CPULimit"]
        threading.Thread(target=stop_at, args=(solver, deadline), daemon=True).start()
    else:
        solver.parameters.max_time_in_seconds = request["Limit"]
    status = solver.solve(model)
    if status in (cp_model.INFEASIBLE, cp_model.MODEL_INVALID):
        sys.exit(f"CP-SAT says {solver.status_name(status)}")
    answer = {
        "Version": ortools.__version__,
        "Proved": status == cp_model.OPTIMAL,
        "Bound": round(solver.best_objective_bound),
        "Seconds": solver.wall_time,
        "CPU": time.process_time() - cpu,
    }
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        answer["Schedule"] = [
            [
                place(solver, operation["Choices"], start, literals)
                for operation, (start, literals) in zip(
                    job["Operations"], placed, strict=True
                )
            ]
            for job, placed in zip(request["Shop"]["Jobs"], variables, strict=True)
        ]
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
