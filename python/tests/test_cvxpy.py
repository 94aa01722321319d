from typing import Any

import cvxpy as cp
import numpy as np
import pytest

import espalier


def assignment() -> tuple[Any, Any]:
    """The optimum is 5 + 4 - 1 + 10."""
    x, level = cp.Variable((2, 3), boolean=True, name="x"), cp.Variable(name="level", bounds=[-3, 1])
    gains = np.array([[1, 5, 2], [4, 6, 3]])
    objective = cp.Maximize(cp.sum(cp.multiply(gains, x)) - cp.abs(level - 2) + 10)
    return cp.Problem(objective, [cp.sum(x, axis=1) == 1, cp.sum(x, axis=0) <= 1]), x


def test_names_sense_and_constant_are_kept() -> None:
    problem, x = assignment()
    result = espalier.solve(problem)
    assert (result.objective, problem.value, problem.status) == (pytest.approx(18), pytest.approx(18), "optimal")
    assert x.value.tolist() == [[0, 1, 0], [1, 0, 0]]
    assert (result.values["x[0,1]"], result.values["x[1,0]"], result.values["level"]) == (1, 1, 1)
    assert result.slacks["constraints[1][2]"] == 1


def test_as_a_solver() -> None:
    problem, x = assignment()
    assert problem.solve(solver=espalier.CVXPY(time_limit=60)) == pytest.approx(18)
    impossible = cp.Problem(problem.objective, [*problem.constraints, cp.sum(x) >= 3])
    impossible.solve(solver=espalier.CVXPY())
    assert impossible.status == "infeasible" and x.value is None


def test_a_cone_is_refused() -> None:
    with pytest.raises(espalier.InputError, match="not a mixed-integer linear program"):
        espalier.solve(cp.Problem(cp.Minimize(cp.norm(cp.Variable(2) - 1))))
