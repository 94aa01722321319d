"""Public test problems, from BoTorch, pymoo and COCO, as an Espalier evaluator.

    problems.py NAME    prints the problem's statement, and then answers requests

A name is the library, the library's own name for the problem, and its settings: botorch:Ackley:5, pymoo:g9, pymoo:dtlz2:6,
coco:bbob-mixint:FUNCTION:DIMENSION. A last part `labels` turns the variables of up to eight levels into shuffled categories.
"""

import contextlib
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MAX_LABELS = 8
# BoTorch gives -0.6737 for this one, but better designs are known.
BEST_KNOWN = {("KeaneBumpFunction", "10"): -0.7473}


@dataclass
class Problem:
    """All objectives are minimised, and a constraint holds when it is at most 0."""

    lower: Any
    upper: Any
    evaluate: Callable[[Any], tuple[list[float], list[float]]]
    integers: int = 0
    optimum: float | None = None
    reference: list[float] = field(default_factory=list)


def from_botorch(name: str, dimension: str = "") -> Problem:
    import torch
    from botorch import test_functions
    from botorch.test_functions import synthetic

    make = getattr(test_functions, name, None) or getattr(synthetic, name)
    function = make(dim=int(dimension)) if dimension else make()
    lower, upper = function.bounds.numpy()
    constrained = hasattr(function, "evaluate_slack_true")
    several = function.num_objectives > 1

    # These optima lie on the box's diagonal, and some at its centre, which Ax tries first.
    shift = np.zeros(len(lower))
    if dimension and not several and not constrained and name != "Hartmann":
        shift = np.random.default_rng(1).uniform(-0.2, 0.2, len(lower)) * (
            upper - lower
        )
        function.bounds += torch.tensor(np.array([-abs(shift), abs(shift)]))

    def evaluate(x: Any) -> tuple[list[float], list[float]]:
        point = torch.tensor(x - shift).unsqueeze(0)
        slack = function.evaluate_slack_true(point) if constrained else torch.empty(0)
        return function.evaluate_true(point).flatten().tolist(), (
            -slack
        ).flatten().tolist()

    problem = Problem(lower.copy(), upper.copy(), evaluate)
    if shift.any():
        problem.lower, problem.upper = lower + abs(shift), upper - abs(shift)
    if several:
        problem.reference = function.ref_point.tolist()
    else:
        problem.optimum = BEST_KNOWN.get((name, dimension), function.optimal_value)
    return problem


# pymoo has no reference points. These lie a tenth beyond the known front's worst values.
REFERENCES = {
    "zdt1": [1.1, 1.1],
    "zdt2": [1.1, 1.1],
    "zdt3": [0.94, 1.18],
    "dtlz2": [1.1, 1.1, 1.1],
    "dtlz7": [0.95, 0.95, 6.4],
    "tnk": [1.14, 1.14],
    "osy": [-19.0, 83.0],
    "welded_beam": [40.0, 0.015],
    "kursawe": [-13.9, 1.2],
}


def from_pymoo(name: str, dimension: str = "") -> Problem:
    from pymoo.problems import get_problem

    source = get_problem(name, n_var=int(dimension)) if dimension else get_problem(name)

    def evaluate(x: Any) -> tuple[list[float], list[float]]:
        objectives, constraints = source.evaluate(x, return_values_of=["F", "G"])
        return objectives.tolist(), constraints.tolist()

    if source.n_obj > 1:
        return Problem(source.xl, source.xu, evaluate, reference=REFERENCES[name])
    return Problem(
        source.xl, source.xu, evaluate, optimum=np.ravel(source.pareto_front())[0]
    )


def from_coco(name: str, function: str, dimension: str) -> Problem:
    import cocoex

    suite = cocoex.Suite(name, "", "instance_indices:1")
    source = suite.get_problem_by_function_dimension_instance(
        int(function), int(dimension), 1
    )

    def evaluate(x: Any) -> tuple[list[float], list[float]]:
        constraints = (
            source.constraint(x).tolist() if source.number_of_constraints else []
        )
        return [float(source(x))], constraints

    # COCO gives an optimum away only as a file in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        source._best_parameter("print")
        best = np.loadtxt("._bbob_problem_best_parameter.txt")
    integers = source.number_of_integer_variables
    return Problem(
        source.lower_bounds,
        source.upper_bounds,
        evaluate,
        integers,
        evaluate(best)[0][0],
    )


def main() -> None:
    library, *settings = sys.argv[1].split(":")
    labelled = settings[-1] == "labels"
    libraries: dict[str, Callable[..., Problem]] = {
        "botorch": from_botorch,
        "pymoo": from_pymoo,
        "coco": from_coco,
    }
    problem = libraries[library](*settings[: len(settings) - labelled])

    variables, levels = [], {}
    for j, (low, high) in enumerate(zip(problem.lower, problem.upper, strict=True)):
        name = f"x{j + 1}"
        variable = {
            "name": name,
            "min": float(low),
            "max": float(high),
            "integer": j < problem.integers,
        }
        if labelled and j < problem.integers and high < MAX_LABELS:
            order = np.random.default_rng(j).permutation(int(high) + 1)
            levels[name] = {f"kind-{k}": float(level) for k, level in enumerate(order)}
            variable = {"name": name, "labels": list(levels[name])}
        variables.append(variable)
    statement = {
        "variables": variables,
        "optimum": problem.optimum,
        "reference": problem.reference,
    }
    print(json.dumps(statement), flush=True)

    for line in sys.stdin:
        request = json.loads(line)
        x = [request["inputs"][variable["name"]] for variable in variables]
        x = [
            levels[f"x{j + 1}"][value] if isinstance(value, str) else value
            for j, value in enumerate(x)
        ]
        objectives, constraints = problem.evaluate(np.array(x, dtype=float))
        metrics = {f"f{k + 1}": value for k, value in enumerate(objectives)}
        answer = {
            "id": request["id"],
            "objective": objectives[0],
            "constraints": constraints,
            "metrics": metrics,
        }
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
