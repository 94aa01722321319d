"""PuLP 3 and 4."""

from collections.abc import Mapping
from math import inf
from typing import Any

import pulp

from .. import _program
from .._linear import Linear
from .._result import Result
from .._solve import solve_linear

_VERSION_4 = hasattr(pulp, "LpSolveStats")

# PuLP's usual names for a solver's options.
_SYNONYMS = {
    "gapRel": "gap",
    "gapAbs": "abs_gap",
    "logPath": "log",
    "maxNodes": "node_limit",
    "msg": "progress",
    "timeLimit": "time_limit",
}


def solve(problem: Any, options: Mapping[str, Any]) -> Result:
    solver = PuLP(**options)
    problem.solve(solver)
    assert solver.result is not None
    return solver.result


class PuLP(pulp.LpSolver):
    """For problem.solve(espalier.PuLP(...)). It takes the options of espalier.solve, and PuLP's names for them."""

    name = "ESPALIER"

    def __init__(self, mip: bool = True, warmStart: bool = False, **options: Any) -> None:
        self.settings = {_SYNONYMS.get(name, name): value for name, value in options.items()}
        self.warm_start = warmStart
        self.result: Result | None = None
        """The whole answer of the last solve."""
        super().__init__(mip=mip, msg=bool(self.settings.get("progress", True)), timeLimit=options.get("timeLimit"))

    def available(self) -> bool:
        return _program.available()

    def copy(self) -> "PuLP":
        return PuLP(self.mip, self.warm_start, **self.settings)

    def actualSolve(self, lp: Any, **_: Any) -> Any:
        start = pulp.apis.core.clocks() if _VERSION_4 else None
        lp.checkDuplicateVars()
        variables = lp.exported_variables() if _VERSION_4 else lp.variables()
        constraints = {row.name: row for row in lp.constraints()} if _VERSION_4 else lp._constraints
        model = _describe(lp, variables, constraints)
        if not self.mip:
            model.integers = []
        settings = self.settings | {"progress": bool(self.msg)}
        if self.timeLimit is not None:
            settings["time_limit"] = self.timeLimit
        if self.warm_start:
            settings["warm_start"] = {v.name: v.varValue for v in variables if v.varValue is not None}

        def load(result: Result) -> None:
            self.result = result
            _load(result, model, variables, list(constraints.values()))

        result = solve_linear(model, settings, load)
        if _VERSION_4:
            renamed = {"InfeasibleOrUnbounded": "Undefined", "NumericalFailure": "NumericalError"}
            status = pulp.LpSolveStatus[renamed.get(result.status, result.status)]
            return self.buildStats(lp, status, result.has_solution, start=start, best_bound=result.bound)
        lp.assignStatus(*_status_3(result))
        return lp.status


def _describe(lp: Any, variables: list[Any], constraints: Mapping[str, Any]) -> Linear:
    model = Linear(name=lp.name, maximize=lp.sense == pulp.LpMaximize, constant=lp.objective.constant)
    model.column_names = [variable.name for variable in variables]
    model.lower = [-inf if (bound := variable.lowBound) is None else bound for variable in variables]
    model.upper = [inf if (bound := variable.upBound) is None else bound for variable in variables]
    model.integers = [j for j, variable in enumerate(variables) if variable.cat != pulp.LpContinuous]
    model.cost = [0.0] * len(variables)
    position = {name: j for j, name in enumerate(model.column_names)}
    for variable, cost in lp.objective.items():
        model.cost[position[variable.name]] = cost
    for name, constraint in constraints.items():
        side, sense, terms = -constraint.constant, constraint.sense, constraint.items()
        lower = -inf if sense == pulp.LpConstraintLE else side
        upper = inf if sense == pulp.LpConstraintGE else side
        model.add_row(name, lower, upper, [position[v.name] for v, _ in terms], [value for _, value in terms])
    for kind, groups in enumerate(_sets(lp), start=1):
        model.sets += [(kind, [(position[name], weight) for name, weight in group.items()]) for group in groups]
    return model


def _sets(lp: Any) -> Any:
    """Return the sets of type 1 and those of type 2, each with the weights by name."""
    if _VERSION_4:
        return lp._sos_lists_for_mps_dataclass() if lp.has_sos() else ()
    return [[{v.name: w for v, w in group.items()} for group in groups.values()] for groups in (lp.sos1, lp.sos2)]


def _load(result: Result, model: Linear, variables: list[Any], constraints: list[Any]) -> None:
    """With no solution, clear the last one."""
    absent = [None] * len(variables)
    for variable, value in zip(variables, result.columns.get("value", absent), strict=True):
        variable.varValue = value if value is None else float(value)
    for variable, cost in zip(variables, result.columns.get("reducedCost", ()), strict=False):
        variable.dj = cost
    for constraint, dual in zip(constraints, result.rows.get("dual", ()), strict=False):
        constraint.pi = dual
    for i, activity in enumerate(result.rows.get("activity", ())):
        side = model.row_upper[i] if model.row_lower[i] == -inf else model.row_lower[i]
        constraints[i].slack = side - activity  # as with PuLP's own solver


def _status_3(result: Result) -> tuple[int, int]:
    """PuLP 3 calls any solve with a solution optimal, and tells the difference in a second status."""
    if result.status == "Infeasible":
        return pulp.LpStatusInfeasible, pulp.LpSolutionInfeasible
    if result.status == "Unbounded":
        return pulp.LpStatusUnbounded, pulp.LpSolutionUnbounded
    if result.status in ("Optimal", "GapLimit"):
        return pulp.LpStatusOptimal, pulp.LpSolutionOptimal
    if result.has_solution:
        return pulp.LpStatusOptimal, pulp.LpSolutionIntegerFeasible
    undefined = result.status in ("InfeasibleOrUnbounded", "NumericalFailure")
    return pulp.LpStatusUndefined if undefined else pulp.LpStatusNotSolved, pulp.LpSolutionNoSolutionFound
