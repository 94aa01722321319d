"""These run under PuLP 3 and under PuLP 4."""

import os
from typing import Any

import pulp
import pytest

import espalier

VERSION_4 = hasattr(pulp, "LpSolveStats")


def packing(items: int = 50) -> tuple[Any, Any, Any]:
    """Its names are keywords of the LP format. The optimum takes 5 bins, and is 52.5."""
    problem = pulp.LpProblem("packing", pulp.LpMaximize)
    bins = problem.add_variable("bin", 0, 5, pulp.LpInteger)
    packed = problem.add_variable("end", items, 60, pulp.LpInteger)
    problem += packed - bins + 7.5
    problem += packed <= 10 * bins + 0.5, "room"
    return problem, bins, packed


def test_names_sense_and_constant_are_kept() -> None:
    problem, bins, packed = packing()
    result = espalier.solve(problem)
    assert (result.status, result.objective, result.bound) == ("Optimal", 52.5, 52.5)
    assert (bins.value(), packed.value(), pulp.value(problem.objective)) == (5, 50, 52.5)
    assert result.values == {"bin": 5, "end": 50}
    assert result.slacks == {"room": 0.5} and problem.get_constraint_by_name("room").slack == 0.5
    assert os.listdir() == []


def test_as_a_solver(capsys: pytest.CaptureFixture[str]) -> None:
    problem, bins, _ = packing()
    bins.setInitialValue(5)
    outcome = problem.solve(espalier.PuLP(msg=False, timeLimit=60, gapRel=0.001, warmStart=True))
    assert (outcome.status if VERSION_4 else outcome) == 1
    assert bins.value() == 5 and capsys.readouterr().err == ""
    problem.solve(espalier.PuLP(mip=False))
    assert pulp.value(problem.objective) == pytest.approx(53)


def test_an_infeasible_day_leaves_no_stale_values() -> None:
    problem, bins, packed = packing()
    espalier.solve(problem)
    packed.lowBound = 51
    outcome = problem.solve(espalier.PuLP())
    assert (outcome.status if VERSION_4 else outcome) == -1
    assert bins.value() is None


def test_no_objective_an_empty_row_and_a_set() -> None:
    problem = pulp.LpProblem("sets")
    x, y = problem.add_variable("x", 0, 4), problem.add_variable("y", None, 3)
    problem += x + y >= 3.5
    problem += y >= 0
    problem += pulp.lpSum([]) <= 1
    if VERSION_4:
        problem.add_sos_group(pulp._rustcore.SosKind.Sos1, "s", {x: 1, y: 2})
    else:
        problem.sos1["s"] = {x: 1, y: 2}
    assert espalier.solve(problem).objective == 0
    assert y.value() == 0
    problem += x <= 3
    assert espalier.solve(problem).status == "Infeasible"


def test_two_variables_of_one_name_are_refused() -> None:
    problem = pulp.LpProblem("twins")
    problem += problem.add_variable("x", 0, 1) + problem.add_variable("x", 0, 2)
    with pytest.raises(pulp.PulpError, match="x"):
        espalier.solve(problem)
