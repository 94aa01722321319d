"""python-mip, which keeps a model and its solution inside its own solver."""

import re
from collections.abc import Callable, Mapping
from math import inf
from typing import Any

import mip

from .. import _program
from .._linear import Linear
from .._program import InputError
from .._result import Result
from .._solve import solve_linear

_HUGE = 1e20
_STATUSES = {
    "Optimal": mip.OptimizationStatus.OPTIMAL,
    "GapLimit": mip.OptimizationStatus.OPTIMAL,
    "Infeasible": mip.OptimizationStatus.INFEASIBLE,
    "Unbounded": mip.OptimizationStatus.UNBOUNDED,
    "InfeasibleOrUnbounded": mip.OptimizationStatus.INF_OR_UNBD,
}


def solve(model: Any, options: Mapping[str, Any]) -> Result:
    if model.lazy_constrs_generator is not None:
        raise InputError("the model has a generator of lazy constraints, which only python-mip's own solver can call")
    return solve_linear(_describe(model), options, lambda result: _load(result, model))


def _describe(model: Any) -> Linear:
    variables, objective = list(model.vars), model.objective
    linear = Linear(name=model.name, maximize=model.sense == mip.MAXIMIZE, constant=objective.const)
    linear.column_names = [variable.name for variable in variables]
    linear.lower = [-inf if (bound := variable.lb) <= -_HUGE else bound for variable in variables]
    linear.upper = [inf if (bound := variable.ub) >= _HUGE else bound for variable in variables]
    linear.integers = [j for j, variable in enumerate(variables) if variable.var_type != mip.CONTINUOUS]
    linear.cost = [0.0] * len(variables)
    for variable, cost in objective.expr.items():
        linear.cost[variable.idx] = cost
    for constraint in model.constrs:
        row = constraint.expr
        lower = -inf if row.sense == mip.LESS_OR_EQUAL else -row.const
        upper = inf if row.sense == mip.GREATER_OR_EQUAL else -row.const
        linear.add_row(constraint.name, lower, upper, [variable.idx for variable in row.expr], row.expr.values())
    if _may_have_sets(model):
        linear.sets = _read_sets(model, linear.column_names)
    return linear


def _may_have_sets(model: Any) -> bool:
    if type(model.solver).__name__ == "SolverCbc":
        return bool(mip.cbc.cbclib.Cbc_numberSOS(model.solver._model))
    return type(model.solver).__name__ != "SolverHighs"


def _read_sets(model: Any, names: list[str]) -> list[tuple[int, list[tuple[int, float]]]]:
    """Take the special ordered sets from an LP file, which is the only place where python-mip shows them."""
    with _program.scratch() as folder:
        model.write(str(folder / "sets.lp"))
        _, _, section = (folder / "sets.lp").read_text(errors="replace").partition("\nSOS\n")
    position = {name: j for j, name in enumerate(names)}
    parts = re.split(r"\S+\s*:\s*S([12])\s*::", section)
    sets = []
    for kind, text in zip(parts[1::2], parts[2::2], strict=True):
        members = re.findall(r"(\S+):(\S+)", text)
        if len(position) < len(names) or any(name not in position for name, _ in members):
            raise InputError(
                "python-mip cannot show the model's special ordered sets: give its variables plainer names"
            )
        sets.append((int(kind), [(position[name], float(weight)) for name, weight in members]))
    return sets


def _load(result: Result, model: Any) -> None:
    """Answer in the place of the model's solver, until that is next asked to optimise."""
    solver = model.solver

    def entry(table: Mapping[str, list[Any]], heading: str) -> Callable[[Any], float | None]:
        values = table.get(heading, [])
        return lambda subject: float(values[subject.idx]) if subject.idx < len(values) else None

    def optimize(*arguments: Any, **keywords: Any) -> Any:
        for name in answers:
            delattr(solver, name)
        return solver.optimize(*arguments, **keywords)

    answers = {
        "var_get_x": entry(result.columns, "value"),
        "var_get_rc": entry(result.columns, "reducedCost"),
        "constr_get_pi": entry(result.rows, "dual"),
        "constr_get_slack": entry(result.rows, "slack"),
        "get_objective_value": lambda: result.objective,
        "get_objective_bound": lambda: result.bound,
        "get_num_solutions": lambda: int(result.has_solution),
        "optimize": optimize,
    }
    vars(solver).update(answers)
    stopped = mip.OptimizationStatus.FEASIBLE if result.has_solution else mip.OptimizationStatus.NO_SOLUTION_FOUND
    model._status = _STATUSES.get(result.status, stopped)
