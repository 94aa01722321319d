"""PuLP 3 and 4."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from math import inf
from typing import Any

import pulp

from .. import _program
from .._linear import Linear, collection_paused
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
    solver = _WithoutStats(**options)
    solver.solve(problem)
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
        with collection_paused():
            translation = _Translation4(lp) if _VERSION_4 else _Translation3(lp)
        model = translation.model
        if len(set(model.column_names)) < len(model.column_names):
            lp.checkDuplicateVars()  # slow, but it has PuLP's own error
        if not self.mip:
            model.integers = []
        settings = self.settings | {"progress": bool(self.msg)}
        if self.timeLimit is not None:
            settings["time_limit"] = self.timeLimit
        if self.warm_start:
            settings["warm_start"] = {v.name: v.varValue for v in lp.variables() if v.varValue is not None}

        def load(result: Result) -> None:
            self.result = result
            translation.load(result)

        result = solve_linear(model, settings, load)
        if _VERSION_4:
            renamed = {"InfeasibleOrUnbounded": "Undefined", "NumericalFailure": "NumericalError"}
            status = pulp.LpSolveStatus[renamed.get(result.status, result.status)]
            return self.buildStats(lp, status, result.has_solution, start=start, best_bound=result.bound)
        lp.assignStatus(*_status_3(result))
        return lp.status


class _WithoutStats(PuLP):
    """For espalier.solve, which returns a Result instead. PuLP 4 wraps every variable and row to count them."""

    def buildStats(self, *_: Any, **__: Any) -> None:
        return None


class _Translation3:
    def __init__(self, lp: Any) -> None:
        self.variables, self.constraints = lp.variables(), list(lp._constraints.values())
        self.model = model = Linear(name=lp.name, maximize=lp.sense == pulp.LpMaximize, constant=lp.objective.constant)
        model.column_names = [variable.name for variable in self.variables]
        model.lower = [-inf if variable.lowBound is None else variable.lowBound for variable in self.variables]
        model.upper = [inf if variable.upBound is None else variable.upBound for variable in self.variables]
        model.integers = [j for j, variable in enumerate(self.variables) if variable.cat != pulp.LpContinuous]
        position = {name: j for j, name in enumerate(model.column_names)}
        model.cost = [0.0] * len(self.variables)
        for variable, cost in lp.objective.items():
            model.cost[position[variable.name]] = cost
        for name, row in lp._constraints.items():
            lower = -inf if row.sense == pulp.LpConstraintLE else -row.constant
            upper = inf if row.sense == pulp.LpConstraintGE else -row.constant
            terms = row.items()
            model.add_row(name, lower, upper, [position[v.name] for v, _ in terms], [value for _, value in terms])
        for kind, groups in ((1, lp.sos1), (2, lp.sos2)):
            model.sets += [(kind, [(position[v.name], w) for v, w in group.items()]) for group in groups.values()]

    def load(self, result: Result) -> None:
        for variable, value, cost in zip(self.variables, *_column_answers(result), strict=False):
            variable.varValue, variable.dj = value, cost
        for constraint, slack, dual in zip(self.constraints, *_row_answers(result, self.model), strict=False):
            constraint.slack, constraint.pi = slack, dual


class _Translation4:
    """Reads PuLP 4's Rust core. Wrapping each of its objects, as the public methods do, takes longer than many solves."""

    def __init__(self, lp: Any) -> None:
        core, kinds = lp._model, pulp._rustcore
        used = core.used_variable_ids()
        self.variables, self.constraints = core.list_variables_by_ids(used), core.list_constraints()
        self.model = model = Linear(name=lp.name, maximize=lp.sense == pulp.LpMaximize, constant=lp.objective.constant)
        model.column_names = [variable.name for variable in self.variables]
        model.lower = [variable.lb for variable in self.variables]
        model.upper = [variable.ub for variable in self.variables]
        continuous = kinds.Category.Continuous
        model.integers = [j for j, variable in enumerate(self.variables) if variable.category != continuous]
        position = [0] * core.num_variables
        for j, identity in enumerate(used):
            position[identity] = j
        model.cost = core.objective_coefficients(used)
        for row in self.constraints:
            lower = -inf if row.sense == kinds.Sense.LessEqual else row.rhs
            upper = inf if row.sense == kinds.Sense.GreaterEqual else row.rhs
            terms = row.items()
            model.add_row(row.name, lower, upper, [position[v.id()] for v, _ in terms], [value for _, value in terms])
        model.sets = [(kind, [(position[i], w) for i, w in members]) for kind, _, members in core.sos_export()]

    def load(self, result: Result) -> None:
        for variable, value, cost in zip(self.variables, *_column_answers(result), strict=False):
            variable.set_value(value)
            if cost is not None:
                variable.set_dj(cost)
        for constraint, slack, dual in zip(self.constraints, *_row_answers(result, self.model), strict=False):
            if slack is not None:
                constraint.set_slack(slack)
            if dual is not None:
                constraint.set_pi(dual)


Answers = Iterable[float | None]


def _column_answers(result: Result) -> tuple[Answers, Answers]:
    """Return the values and the reduced costs. Where there are none, None clears the last solve's."""
    values = map(float, result.columns["value"]) if result.has_solution else repeat(None)
    return values, result.columns.get("reducedCost", repeat(None))


def _row_answers(result: Result, model: Linear) -> tuple[Answers, Answers]:
    """Return the duals after the slacks, which for PuLP's own solver are the side less the activity."""
    if not result.has_solution:
        return repeat(None), repeat(None)
    rows = zip(model.row_lower, model.row_upper, result.rows["activity"], strict=True)
    slacks = ((upper if lower == -inf else lower) - activity for lower, upper, activity in rows)
    return slacks, result.rows.get("dual", repeat(None))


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
