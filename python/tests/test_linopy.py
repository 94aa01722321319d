from typing import Any

import linopy
import pandas as pd
import pytest

import espalier


def dispatch() -> tuple[Any, Any]:
    """Gas is masked in the first hour. The optimum is 5 + 2 * 3 + 4."""
    m = linopy.Model()
    plants, hours = pd.Index(["wind", "gas"], name="plant"), pd.Index([8, 9], name="hour")
    mask = pd.DataFrame([[True, True], [False, True]], plants, hours)
    power = m.add_variables(0, 5, coords=[plants, hours], name="power", integer=True, mask=mask)
    m.add_constraints(power.fillna(0).sum("plant") >= pd.Series([3.5, 7.5], hours), name="demand")
    m.add_objective((pd.Series([1, 2], plants).to_xarray() * power.fillna(0)).sum())
    return m, power


def test_values_go_back_by_coordinate() -> None:
    m, power = dispatch()
    result = espalier.solve(m)
    assert result.values == {"power[wind,8]": 4, "power[wind,9]": 5, "power[gas,9]": 3}
    assert result.slacks == {"demand[8]": 0.5, "demand[9]": 0.5}
    assert (m.status, m.termination_condition, m.objective.value) == ("ok", "optimal", 15)
    assert power.solution.fillna(-1).values.tolist() == [[4, 5], [-1, 3]]
    m.add_constraints(power.sum() <= 1, name="short")
    assert espalier.solve(m).status == "Infeasible" and m.termination_condition == "infeasible"


def test_sets_indicators_and_semi_continuous_variables() -> None:
    m = linopy.Model()
    pick = m.add_variables(0, 4, coords=[pd.Index(["a", "b", "c"], name="option")], name="pick")
    m.add_sos_constraints(pick, 2, "option")
    on, flow = m.add_variables(binary=True, name="on"), m.add_variables(0, 9, name="flow")
    m.add_indicator_constraints(on, 0, 1 * flow, "<=", 2)
    batch = m.add_variables(5, 9, semi_continuous=True, name="batch")
    m.add_constraints(batch <= 3)
    m.add_objective(pick.sum() + flow - 10 * on + batch, sense="max")
    assert espalier.solve(m).objective == pytest.approx(8 + 2 + 0)
