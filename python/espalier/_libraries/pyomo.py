"""Pyomo."""

from collections.abc import Mapping
from math import inf
from typing import Any, Self

from pyomo.common.collections import Bunch
from pyomo.core import Block, Constraint, Objective, SOSConstraint, Suffix, Var, value
from pyomo.core.base.block import BlockData
from pyomo.core.base.component import ActiveComponent
from pyomo.core.base.component_namer import index_repr
from pyomo.core.expr.symbol_map import SymbolMap
from pyomo.opt import Solution, SolutionStatus, SolverFactory, SolverResults, SolverStatus, TerminationCondition
from pyomo.repn import generate_standard_repn

from .. import _program
from .._linear import Linear, collection_paused
from .._program import InputError
from .._result import Result
from .._solve import solve_linear


def solve(block: Any, options: Mapping[str, Any]) -> Result:
    translation = _Translation(block)
    return solve_linear(translation.model, options, translation.load)


class _Translation:
    """The active part of a block as a linear model. Fixed variables become constants, and unused ones are left out."""

    def __init__(self, block: Any) -> None:
        _check_supported(block)
        self.block = block
        self.model = Linear(name="" if block.name == "unknown" else block.name)
        self.variables: list[Any] = []
        self.constraints: list[Any] = []
        self._position: dict[int, int] = {}
        with collection_paused():
            costs = self._add_objective()
            self._add_constraints()
            self._add_sets()
            self._add_variables(costs)

    def _columns(self, variables: Any) -> list[int]:
        position = self._position
        for variable in variables:
            if id(variable) not in position:
                position[id(variable)] = len(position)
                self.variables.append(variable)
        return [position[id(variable)] for variable in variables]

    def _add_objective(self) -> dict[int, float]:
        objectives = list(self.block.component_data_objects(Objective, active=True))
        if len(objectives) > 1:
            raise InputError(f"the objectives {objectives[0].name} and {objectives[1].name} are both active")
        if not objectives:
            return {}
        terms = _linear_terms(objectives[0].expr, objectives[0])
        self.model.maximize, self.model.constant = not objectives[0].is_minimizing(), terms.constant
        return dict(zip(self._columns(terms.linear_vars), terms.linear_coefs, strict=True))

    def _add_constraints(self) -> None:
        for component in self.block.component_objects(Constraint, active=True):
            for name, constraint in _members(component):
                if not constraint.active:
                    continue
                lower, body, upper = constraint.to_bounded_expression(evaluate_bounds=True)
                terms = _linear_terms(body, constraint)
                lower = -inf if lower is None else lower - terms.constant
                upper = inf if upper is None else upper - terms.constant
                self.model.add_row(name, lower, upper, self._columns(terms.linear_vars), terms.linear_coefs)
                self.constraints.append(constraint)

    def _add_sets(self) -> None:
        for sos in self.block.component_data_objects(SOSConstraint, active=True):
            members = list(sos.get_items())
            columns = self._columns([variable for variable, _ in members])
            self.model.sets.append((sos.level, [(j, value(w)) for j, (_, w) in zip(columns, members, strict=True)]))

    def _add_variables(self, costs: Mapping[int, float]) -> None:
        model = self.model
        names = {id(v): name for component in self.block.component_objects(Var) for name, v in _members(component)}
        model.column_names = [names.get(id(variable)) or variable.name for variable in self.variables]
        model.cost = [costs.get(j, 0.0) for j in range(len(self.variables))]
        continuous: dict[int, bool] = {}  # by domain, as asking is slow
        for j, variable in enumerate(self.variables):
            lower, upper = (variable.value, variable.value) if variable.fixed else variable.bounds
            model.lower.append(-inf if lower is None else lower)
            model.upper.append(inf if upper is None else upper)
            domain = id(variable.domain)
            if domain not in continuous:
                continuous[domain] = variable.is_continuous()
                if not continuous[domain] and not variable.is_integer():
                    raise InputError(f"the domain of {variable.name} is neither an interval nor a range of integers")
            if not continuous[domain]:
                model.integers.append(j)

    def suffixes(self, result: Result) -> list[tuple[str, list[Any], list[float]]]:
        """Pair the suffixes that the model imports with their subjects and the values that the result has."""
        offered = (
            ("dual", self.constraints, result.rows.get("dual", [])),
            ("slack", self.constraints, result.rows.get("slack", [])),
            ("rc", self.variables, result.columns.get("reducedCost", [])),
        )
        return [
            offer
            for offer in offered
            if isinstance(suffix := self.block.component(offer[0]), Suffix) and suffix.import_enabled()
        ]

    def load(self, result: Result) -> None:
        """With no solution, clear the last one."""
        for variable, found in zip(
            self.variables, result.columns.get("value", [None] * len(self.variables)), strict=True
        ):
            if not variable.fixed:
                variable.set_value(found if found is None else float(found), skip_validation=True)
        for name, subjects, values in self.suffixes(result):
            suffix = self.block.component(name)
            suffix.clear()
            suffix.update(zip(subjects, values, strict=False))

    def attach(self, result: Result, results: Any) -> None:
        """Put the solution in the results, from where model.solutions.load_from takes it."""
        solution, symbols = Solution(), SymbolMap()
        solution.status = SolutionStatus.optimal if result.status == "Optimal" else SolutionStatus.feasible
        for prefix, subjects, entries, table, headings in (
            ("x", self.variables, solution.variable, result.columns, {"Value": "value", "Rc": "reducedCost"}),
            ("c", self.constraints, solution.constraint, result.rows, {"Dual": "dual", "Slack": "slack"}),
        ):
            for k, subject in enumerate(subjects):
                symbols.addSymbol(subject, f"{prefix}{k}")
                entries[f"{prefix}{k}"] = {key: table[ours][k] for key, ours in headings.items() if ours in table}
        results.solution.insert(solution)
        results._smap = symbols


def _members(component: Any) -> list[tuple[str, Any]]:
    """Name the members as Pyomo does, but without its search for each one's index."""
    prefix = component.name
    if not component.is_indexed():
        return [(prefix, member) for member in component.values()]
    return [(prefix + _index_text(index), member) for index, member in component.items()]


def _index_text(index: Any) -> str:
    if type(index) is int:
        return f"[{index}]"
    if type(index) is tuple and len(index) > 1 and {int}.issuperset(map(type, index)):
        return f"[{','.join(map(str, index))}]"
    return str(index_repr(index))


def _linear_terms(expression: Any, owner: Any) -> Any:
    terms = generate_standard_repn(expression, quadratic=False)
    if terms.nonlinear_expr is not None:
        raise InputError(f"{owner.name} is not linear")
    return terms


def _check_supported(block: Any) -> None:
    if not isinstance(block, BlockData):
        raise TypeError(f"a Pyomo model must be a ConcreteModel or a Block, not a {type(block).__name__}")
    if not block.is_constructed():
        raise InputError("the model is abstract: call create_instance first")
    for kind in block.collect_ctypes(active=True) - {Block, Constraint, Objective, SOSConstraint, Suffix}:
        if issubclass(kind, ActiveComponent):
            for component in block.component_data_objects(kind, active=True):
                raise InputError(f"{component.name} is a {kind.__name__}: transform the model into a linear one first")


_TERMINATIONS = {
    "Optimal": TerminationCondition.optimal,
    "GapLimit": TerminationCondition.optimal,
    "TimeLimit": TerminationCondition.maxTimeLimit,
    "NodeLimit": TerminationCondition.maxEvaluations,
    "MemoryLimit": TerminationCondition.resourceInterrupt,
    "Infeasible": TerminationCondition.infeasible,
    "Unbounded": TerminationCondition.unbounded,
    "InfeasibleOrUnbounded": TerminationCondition.infeasibleOrUnbounded,
}


@SolverFactory.register("espalier", doc="Espalier, for recurring mixed-integer linear programs")
class Solver:
    """For SolverFactory("espalier"). Its options are those of espalier.solve."""

    name = "espalier"

    def __init__(self, options: Mapping[str, Any] | None = None, **more: Any) -> None:
        more.pop("solver_io", None)
        self.options = Bunch(**{**(options or {}), **more})
        self.result: Result | None = None
        """The whole answer of the last solve."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def available(self, exception_flag: bool = False) -> bool:
        return bool(_program.find()) if exception_flag else _program.available()

    def license_is_valid(self) -> bool:
        return True

    def warm_start_capable(self) -> bool:
        return True

    def solve(
        self,
        model: Any,
        *,
        tee: bool = False,
        load_solutions: bool = True,
        warmstart: bool = False,
        timelimit: float | None = None,
        logfile: str | None = None,
        options: Mapping[str, Any] | None = None,
        symbolic_solver_labels: bool = True,  # names are always kept
        **more: Any,
    ) -> Any:
        translation = _Translation(model)
        settings = {"progress": tee, "time_limit": timelimit, "log": logfile, **self.options, **(options or {}), **more}
        if warmstart:
            named = zip(translation.model.column_names, translation.variables, strict=True)
            settings["warm_start"] = {name: variable.value for name, variable in named if variable.value is not None}
        result = solve_linear(translation.model, settings, translation.load if load_solutions else lambda _: None)
        self.result = result
        results = _results(result, translation.model)
        if result.has_solution and not load_solutions:
            translation.attach(result, results)
        return results


def _results(result: Result, model: Linear) -> Any:
    results = SolverResults()
    condition = _TERMINATIONS.get(result.status, TerminationCondition.solverFailure)
    results.solver.name, results.solver.message, results.solver.time = "espalier", result.status, result.seconds
    results.solver.termination_condition = condition
    results.solver.status = TerminationCondition.to_solver_status(condition)
    if condition == TerminationCondition.infeasibleOrUnbounded:
        results.solver.status = SolverStatus.warning
    lower, upper = (result.objective, result.bound) if model.maximize else (result.bound, result.objective)
    results.problem.sense = "maximize" if model.maximize else "minimize"
    results.problem.lower_bound = -inf if lower is None else lower
    results.problem.upper_bound = inf if upper is None else upper
    results.problem.number_of_variables = len(model.column_names)
    results.problem.number_of_constraints = len(model.row_names)
    return results
