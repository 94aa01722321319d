"""linopy."""

from collections.abc import Mapping
from itertools import compress, product
from math import inf
from typing import Any

import numpy as np
from linopy import constants

from .._linear import Linear
from .._program import InputError
from .._result import Result
from .._solve import solve_linear

_TERMINATIONS = {
    "Optimal": "optimal",
    "GapLimit": "optimal",
    "TimeLimit": "time_limit",
    "Infeasible": "infeasible",
    "Unbounded": "unbounded",
    "InfeasibleOrUnbounded": "infeasible_or_unbounded",
    "NumericalFailure": "imprecise",
}


def solve(model: Any, options: Mapping[str, Any]) -> Result:
    if model.is_quadratic:
        raise InputError("the objective is not linear")
    matrices = model.matrices
    if model.objective.scaling != 1 or (matrices.var_scaling != 1).any():
        raise InputError("the model has scaling on its variables or objective: leave that to the solver")

    def load(result: Result) -> None:
        model.reset_solution()
        status = constants.Status.from_termination_condition(_TERMINATIONS.get(result.status, "terminated_by_limit"))
        solution = None
        if result.has_solution:
            primal = _by_label(result.columns["value"], matrices.vlabels, model.variables)
            solution = constants.Solution(primal, objective=result.objective)
            if "dual" in result.rows:
                solution.dual = _by_label(result.rows["dual"], matrices.clabels, model.constraints)
        model.assign_result(constants.Result(status, solution))

    return solve_linear(_describe(model, matrices), options, load)


def _describe(model: Any, matrices: Any) -> Linear:
    binary = matrices.vtypes == "B"
    linear = Linear(
        maximize=model.objective.sense == "max",
        column_names=_names(dict(model.variables.items())),
        cost=matrices.c.tolist(),
        lower=np.where(binary, np.maximum(matrices.lb, 0), matrices.lb).tolist(),
        upper=np.where(binary, np.minimum(matrices.ub, 1), matrices.ub).tolist(),
        integers=np.flatnonzero(binary | (matrices.vtypes == "I")).tolist(),
        semi_continuous=np.flatnonzero(matrices.vtypes == "S").tolist(),
    )

    def add_rows(conditional: bool, matrix: Any, side: Any, sense: Any) -> None:
        if matrix is not None:
            names = _names({name: row for name, row in model.constraints.items() if row.is_indicator == conditional})
            linear.add_rows(names, np.where(sense == "<", -inf, side), np.where(sense == ">", inf, side), matrix)

    add_rows(False, matrices.A, matrices.b, matrices.sense)
    conditions = zip(matrices.indicator_binvar.tolist(), matrices.indicator_binval.tolist(), strict=True)
    linear.indicators = dict(enumerate(conditions, start=len(linear.row_names)))
    add_rows(True, matrices.indicator_A, matrices.indicator_b, matrices.indicator_sense)

    position = model.variables.label_index.label_to_pos
    for name in model.variables.sos:
        variable = model.variables[name]
        along = variable.attrs[constants.SOS_DIM_ATTR]
        for labels in variable.labels.transpose(..., along).values.reshape(-1, variable.labels.sizes[along]):
            members = [(int(position[label]), float(place)) for place, label in enumerate(labels) if label != -1]
            linear.sets.append((int(variable.attrs[constants.SOS_TYPE_ATTR]), members))
    return linear


def _names(arrays: Mapping[str, Any]) -> list[str]:
    """Name the entries that are not masked after their coordinates, as in flow[Bern,3]."""
    names: list[str] = []
    for name, array in arrays.items():
        labels = array.labels
        axes = [[str(coordinate) for coordinate in labels.get_index(dim)] for dim in labels.dims]
        entries = (f"{name}[{','.join(entry)}]" if entry else name for entry in product(*axes))
        names.extend(compress(entries, (labels.values.ravel() != -1).tolist()))
    return names


def _by_label(values: list[float], labels: Any, arrays: Any) -> Any:
    spread = np.full(max((array.range[1] for _, array in arrays.items()), default=0), np.nan)
    spread[labels] = values[: len(labels)]
    return spread
