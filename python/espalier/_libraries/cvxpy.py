"""CVXPY."""

from collections.abc import Mapping
from itertools import product
from math import inf
from typing import Any

import cvxpy
import numpy as np
from cvxpy import settings
from cvxpy.reductions.solution import Solution, failure_solution
from cvxpy.reductions.solvers import utilities
from cvxpy.reductions.solvers.conic_solvers.conic_solver import ConicSolver

from .._linear import Linear
from .._program import InputError
from .._result import Interrupted, Result
from .._solve import solve_linear

_STATUSES = {
    "Optimal": settings.OPTIMAL,
    "GapLimit": settings.OPTIMAL,
    "Infeasible": settings.INFEASIBLE,
    "Unbounded": settings.UNBOUNDED,
    "InfeasibleOrUnbounded": settings.INFEASIBLE_OR_UNBOUNDED,
}


def solve(problem: Any, options: Mapping[str, Any]) -> Result:
    solver = CVXPY(**{"progress": True, **options})
    solver.problem = problem
    try:
        problem.solve(solver=solver)
    except (cvxpy.SolverError, cvxpy.DCPError) as error:
        if solver.result is None:
            raise InputError(f"the problem is not a mixed-integer linear program: {error}") from error
        for variable in problem.variables():  # a limit came before any solution
            variable.value = None
    assert solver.result is not None
    if solver.interrupted:
        raise Interrupted(solver.result)
    return solver.result


class CVXPY(ConicSolver):
    """For problem.solve(solver=espalier.CVXPY(...)). It takes the options of espalier.solve."""

    MIP_CAPABLE = True
    BOUNDED_VARIABLES = True
    MI_SUPPORTED_CONSTRAINTS = ConicSolver.SUPPORTED_CONSTRAINTS

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.options = options
        self.result: Result | None = None
        """The whole answer of the last solve."""
        # Only espalier.solve knows the problem. CVXPY shows a solver neither the user's sense nor the constraints.
        self.problem: Any = None
        self.interrupted = False

    def name(self) -> str:
        return "ESPALIER"

    def import_solver(self) -> None:
        pass

    def cite(self, data: Any) -> str:
        return ""

    def apply(self, problem: Any) -> tuple[Any, Any]:
        data, inverse = super().apply(problem)
        data[settings.OFFSET] = inverse[settings.OFFSET]
        data["constraints"] = inverse[self.EQ_CONSTR] + inverse[self.NEQ_CONSTR]
        return data, inverse

    def solve_via_data(self, data: Any, warm_start: bool, verbose: bool, options: Any, cache: Any = None) -> Any:
        model = _describe(data, self.problem)
        try:
            self.result = solve_linear(model, {"progress": verbose, **self.options, **options}, lambda _: None)
        except Interrupted as stop:
            if self.problem is None:
                raise
            self.result, self.interrupted = stop.result, True
        return self.result, -1 if model.maximize else 1

    def invert(self, answer: tuple[Any, int], inverse: Any) -> Any:
        result, sign = answer
        attributes = {settings.SOLVE_TIME: result.seconds, settings.EXTRA_STATS: result}
        status = _STATUSES.get(result.status, settings.USER_LIMIT if result.has_solution else settings.SOLVER_ERROR)
        if status not in settings.SOLUTION_PRESENT:
            return failure_solution(status, attributes)
        duals = {}
        if "dual" in result.rows:
            constraints = inverse[self.EQ_CONSTR] + inverse[self.NEQ_CONSTR]
            values = -sign * np.array(result.rows["dual"], dtype=float)
            duals = utilities.get_dual_values(values, utilities.extract_dual_value, constraints)
        primal = {inverse[self.VAR_ID]: np.array(result.columns["value"], dtype=float)}
        return Solution(status, sign * result.objective, primal, duals, attributes)


def _describe(data: Any, problem: Any) -> Linear:
    """CVXPY's form minimises, with equalities and then upper limits for rows."""
    form = data[settings.PARAM_PROB]
    maximize = problem is not None and isinstance(problem.objective, cvxpy.Maximize)
    sign, count = -1 if maximize else 1, len(data[settings.C])
    lower, upper = np.full(count, -inf), np.full(count, inf)
    for bounds, key in ((lower, settings.LOWER_BOUNDS), (upper, settings.UPPER_BOUNDS)):
        if data.get(key) is not None:
            bounds[:] = data[key]
    binaries = [int(index[0]) for index in form.x.boolean_idx]
    lower[binaries], upper[binaries] = np.maximum(lower[binaries], 0), np.minimum(upper[binaries], 1)
    model = Linear(
        maximize=maximize,
        constant=sign * float(data[settings.OFFSET]),
        cost=(sign * data[settings.C]).tolist(),
        lower=lower.tolist(),
        upper=upper.tolist(),
        integers=sorted({*binaries, *(int(index[0]) for index in form.x.integer_idx)}),
    )
    for place, variable in enumerate(sorted(form.variables, key=lambda variable: form.var_id_to_col[variable.id])):
        generated = variable.name() == f"var{variable.id}"  # such a name changes from run to run
        model.column_names += _entry_names(f"var{place}" if generated else variable.name(), variable.shape)

    given = problem.constraints if problem is not None else []
    labels = {row.id: getattr(row, "label", None) or f"constraints[{k}]" for k, row in enumerate(given)}
    names = [
        name
        for place, row in enumerate(data["constraints"])
        for name in _entry_names(labels.get(row.id, f"row{place}"), row.shape)
    ]
    sides = data[settings.B]
    equality = np.arange(len(sides)) < data[settings.DIMS].zero
    model.add_rows(names, np.where(equality, sides, -inf), sides, data[settings.A])
    return model


def _entry_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """Follow CVXPY's order, in which the first index varies fastest."""
    if not shape:
        return [name]
    axes = [[str(k) for k in range(size)] for size in reversed(shape)]
    return [f"{name}[{','.join(reversed(entry))}]" for entry in product(*axes)]
