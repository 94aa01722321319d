"""Runs one peer, with the Go benchmark as its evaluator on standard input and output.

The first line in is the task. Each line out is a design, and the line in after it the design's outputs: the objectives, all
minimised, and then the constraints, which hold when they are at most 0. A failed evaluation has none.
"""

import json
import logging
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np

# A population that leaves some generations within a small budget.
POPULATION = 20
# What SMAC pays for breaking a constraint by its usual size, in usual sizes of the objective.
PENALTY = 10

designs_out = sys.stdout
sys.stdout = sys.stderr


class Task:
    """A variable has `min` and `max`, or ordered `values`, or unordered `labels`."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.seed: int = fields["seed"]
        self.evaluations: int = fields["evaluations"]
        self.variables: list[dict[str, Any]] = fields["variables"]
        self.reference: list[float] = fields.get("reference") or []
        self.objectives = max(len(self.reference), 1)
        self.sizes = np.array(fields["sizes"])
        self.constraints = len(self.sizes) - self.objectives
        self.continuous = not any(
            v.get(key)
            for v in self.variables
            for key in ("integer", "values", "labels")
        )
        self.done = 0

    def evaluate(self, design: dict[str, Any]) -> list[float]:
        """The peers search a list of numbers by its index, which keeps its order."""
        inputs = {}
        for variable in self.variables:
            value = design[variable["name"]]
            if variable.get("labels"):
                inputs[variable["name"]] = str(value)
            elif variable.get("values"):
                inputs[variable["name"]] = variable["values"][int(value)]
            else:
                inputs[variable["name"]] = min(
                    max(float(value), variable["min"]), variable["max"]
                )
        print(json.dumps(inputs), file=designs_out, flush=True)
        self.done += 1
        return list(json.loads(sys.stdin.readline(), parse_int=float))


def whole_bounds(variable: dict[str, Any]) -> tuple[int, int] | None:
    if variable.get("values"):
        return 0, len(variable["values"]) - 1
    return (
        (int(variable["min"]), int(variable["max"]))
        if variable.get("integer")
        else None
    )


def run_optuna(task: Task, gp: bool) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)

    def suggest(trial: Any, v: dict[str, Any]) -> Any:
        if v.get("labels"):
            return trial.suggest_categorical(v["name"], v["labels"])
        if bounds := whole_bounds(v):
            return trial.suggest_int(v["name"], *bounds)
        return trial.suggest_float(
            v["name"], v["min"], v["max"], log=v.get("log", False)
        )

    def objective(trial: Any) -> list[float]:
        outputs = task.evaluate({v["name"]: suggest(trial, v) for v in task.variables})
        for k, value in enumerate(outputs[task.objectives :]):
            trial.set_constraint(f"g{k}", value)
        return outputs[: task.objectives] or [np.nan] * task.objectives

    sampler = optuna.samplers.TPESampler(seed=task.seed, multivariate=True)
    if gp:
        sampler = optuna.samplers.GPSampler(
            seed=task.seed, deterministic_objective=True
        )
    study = optuna.create_study(
        sampler=sampler, directions=["minimize"] * task.objectives
    )
    study.optimize(objective, n_trials=task.evaluations)


def run_ax(task: Task) -> None:
    from ax.api.client import Client
    from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig

    def parameter(v: dict[str, Any]) -> Any:
        if v.get("labels"):
            return ChoiceParameterConfig(
                v["name"], v["labels"], "str", is_ordered=False
            )
        if bounds := whole_bounds(v):
            return RangeParameterConfig(v["name"], bounds, "int")
        return RangeParameterConfig(
            v["name"],
            (v["min"], v["max"]),
            "float",
            scaling="log" if v.get("log") else "linear",
        )

    objectives = [f"f{k}" for k in range(task.objectives)]
    constraints = [f"g{k}" for k in range(task.constraints)]
    limits = [f"{name} <= 0" for name in constraints]
    limits += [f"f{k} <= {limit}" for k, limit in enumerate(task.reference)]
    client = Client(random_seed=task.seed)
    client.configure_experiment([parameter(v) for v in task.variables])
    client.configure_optimization(", ".join(f"-{name}" for name in objectives), limits)
    client.configure_generation_strategy(initialization_random_seed=task.seed)
    while task.done < task.evaluations:
        for index, design in client.get_next_trials(max_trials=1).items():
            if outputs := task.evaluate(design):
                named = zip(objectives + constraints, outputs, strict=True)
                client.complete_trial(
                    index, {name: (value, 0.0) for name, value in named}
                )
            else:
                client.mark_trial_failed(index)


def run_smac(task: Task) -> None:
    """SMAC advises its Gaussian process for continuous spaces, and its forest for others. It takes no constraints on outputs."""
    import smac
    from ConfigSpace import Categorical, ConfigurationSpace, Float, Integer
    from smac.multi_objective import ParEGO
    from smac.runhistory import TrialValue

    def parameter(v: dict[str, Any]) -> Any:
        if v.get("labels"):
            return Categorical(v["name"], v["labels"])
        if bounds := whole_bounds(v):
            return Integer(v["name"], bounds)
        return Float(v["name"], (v["min"], v["max"]), log=v.get("log", False))

    space = ConfigurationSpace(seed=task.seed)
    space.add([parameter(v) for v in task.variables])
    objectives = [f"f{k}" for k in range(task.objectives)]
    with tempfile.TemporaryDirectory() as folder:
        scenario = smac.Scenario(
            space,
            deterministic=True,
            n_trials=task.evaluations,
            seed=task.seed,
            objectives=objectives if task.reference else "cost",
            output_directory=Path(folder),
        )
        facade = (
            smac.BlackBoxFacade
            if task.continuous
            else smac.HyperparameterOptimizationFacade
        )
        several = (
            {"multi_objective_algorithm": ParEGO(scenario)} if task.reference else {}
        )
        search = facade(
            scenario,
            lambda config, seed: 0.0,
            overwrite=True,
            logging_level=False,
            **several,
        )
        while task.done < task.evaluations:
            trial = search.ask()
            outputs = task.evaluate(dict(trial.config))
            scaled = (
                np.array(outputs) / task.sizes
                if outputs
                else np.full(len(task.sizes), PENALTY)
            )
            costs = (
                scaled[: task.objectives]
                + PENALTY * np.maximum(scaled[task.objectives :], 0).sum()
            )
            search.tell(
                trial,
                TrialValue(cost=costs.tolist() if task.reference else float(costs[0])),
                save=False,
            )


def run_pymoo(task: Task) -> None:
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.soo.nonconvex.de import DE
    from pymoo.core.mixed import MixedVariableGA
    from pymoo.core.problem import ElementwiseProblem
    from pymoo.core.variable import Choice, Integer, Real
    from pymoo.optimize import minimize

    names = [v["name"] for v in task.variables]

    def parameter(v: dict[str, Any]) -> Any:
        if v.get("labels"):
            return Choice(options=v["labels"])
        bounds = whole_bounds(v)
        return Integer(bounds=bounds) if bounds else Real(bounds=(v["min"], v["max"]))

    class Wrapped(ElementwiseProblem):  # type: ignore[misc]
        def _evaluate(self, x: Any, out: dict[str, Any]) -> None:
            design = dict(zip(names, x, strict=True)) if task.continuous else x
            outputs = task.evaluate(design) if task.done < task.evaluations else []
            scaled = (
                np.array(outputs) / task.sizes
                if outputs
                else np.full(len(task.sizes), 1e30)
            )
            out["F"], out["G"] = scaled[: task.objectives], scaled[task.objectives :]

    shape = {"n_obj": task.objectives, "n_ieq_constr": task.constraints}
    if task.continuous:
        lower, upper = ([v[bound] for v in task.variables] for bound in ("min", "max"))
        problem = Wrapped(
            n_var=len(names), xl=np.array(lower), xu=np.array(upper), **shape
        )
        algorithm = (NSGA2 if task.reference else DE)(pop_size=POPULATION)
    else:
        problem = Wrapped(
            vars={v["name"]: parameter(v) for v in task.variables}, **shape
        )
        algorithm = MixedVariableGA(pop_size=POPULATION)
    minimize(problem, algorithm, ("n_eval", task.evaluations), seed=task.seed)


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    task = Task(json.loads(sys.stdin.readline()))
    match sys.argv[1]:
        case "optuna-gp" | "optuna-tpe":
            run_optuna(task, gp=sys.argv[1] == "optuna-gp")
        case name:
            {"ax": run_ax, "smac": run_smac, "pymoo": run_pymoo}[name](task)


if __name__ == "__main__":
    main()
