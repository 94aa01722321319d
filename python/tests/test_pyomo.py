import os
import subprocess
import sys
from math import nan
from pathlib import Path
from typing import Any

import pyomo.environ as pyo
import pytest
from pyomo.gdp import Disjunction

import espalier


def shipping() -> Any:
    """The optimum ships 3 to New York and 2.5 to New-York, and is 21.5."""
    m = pyo.ConcreteModel()
    m.ship = pyo.Var(["New York", "New-York"], [-1], bounds=(0, None))
    m.ship["New York", -1].domain = pyo.Integers
    m.fee, m.unused = pyo.Var(initialize=2), pyo.Var(initialize=9)
    m.fee.fix()
    m.depot = pyo.Block()
    m.depot.band = pyo.Constraint(expr=(3, m.ship["New York", -1] + m.ship["New-York", -1] + m.fee, 7.5))
    m.most = pyo.Constraint([1, 2], rule=lambda m, k: m.ship["New York", -1] <= 3.5 / k)
    m.most[2].deactivate()
    m.gain = pyo.Objective(expr=3 * m.ship["New York", -1] + m.ship["New-York", -1] + 5 * m.fee, sense=pyo.maximize)
    return m


def check_solved(m: Any) -> None:
    assert [variable.value for variable in m.ship.values()] == pytest.approx([3, 2.5])
    assert pyo.value(m.gain) == pytest.approx(21.5)


def test_names_sense_and_constant_are_kept() -> None:
    m = shipping()
    m.slack = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    result = espalier.solve(m)
    check_solved(m)
    assert result.objective == pytest.approx(21.5) and m.unused.value == 9
    assert result.values == pytest.approx({variable.name: variable.value for variable in m.ship.values()})
    assert result.slacks == {"depot.band": 0, "most[1]": 0.5} and m.slack[m.most[1]] == 0.5


@pytest.mark.parametrize("load", [True, False])
def test_as_a_plug_in(load: bool) -> None:
    m = shipping()
    solver = pyo.SolverFactory("espalier")
    solver.options["gap"] = "0.1%"
    results = solver.solve(m, load_solutions=load, warmstart=True, timelimit=60)
    pyo.assert_optimal_termination(results)
    if not load:
        assert m.ship["New York", -1].value is None
        m.solutions.load_from(results)
    check_solved(m)
    m.least = pyo.Constraint(expr=m.ship["New York", -1] >= 4)
    assert solver.solve(m).solver.termination_condition == pyo.TerminationCondition.infeasible


def test_the_plug_in_registers_when_pyomo_is_imported_later() -> None:
    script = (
        "import sys, espalier; assert 'pyomo' not in sys.modules;"
        "import pyomo.environ as pyo; assert pyo.SolverFactory('espalier').warm_start_capable()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_pyomos_own_ampl_interface() -> None:
    m = shipping()
    solver = pyo.SolverFactory("asl:solvercore", executable=os.environ["ESPALIER_SOLVERCORE"])
    pyo.assert_optimal_termination(solver.solve(m, options={"time_limit": 60}, symbolic_solver_labels=True))
    check_solved(m)
    m.least = pyo.Constraint(expr=m.ship["New York", -1] >= 4)
    results = solver.solve(m, load_solutions=False)
    assert results.solver.termination_condition == pyo.TerminationCondition.infeasible


def test_a_piecewise_function() -> None:
    m = pyo.ConcreteModel()
    m.x, m.y = pyo.Var(bounds=(0, 2)), pyo.Var()
    m.f = pyo.Piecewise(m.y, m.x, pw_pts=[0, 1, 2], f_rule=[0, 4, 1], pw_constr_type="EQ", pw_repn="SOS2")
    m.at, m.least = pyo.Constraint(expr=m.x == 0.5), pyo.Objective(expr=m.y)
    assert espalier.solve(m).objective == pytest.approx(2)


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        (lambda m: pyo.Constraint(expr=m.unused**2 <= 1), "added is not linear"),
        (lambda m: pyo.Objective(expr=m.unused), "gain and added are both active"),
        (lambda m: Disjunction(expr=[[m.unused <= 1], [m.unused >= 2]]), "transform the model"),
        (lambda m: pyo.Constraint(expr=nan * m.unused <= 1), "the coefficient of unused in added is nan"),
    ],
)
def test_what_is_not_a_linear_model_is_named(addition: Any, message: str) -> None:
    m = shipping()
    m.added = addition(m)
    with pytest.raises(espalier.InputError, match=message):
        espalier.solve(m)


def test_a_conflict_has_the_users_names() -> None:
    m = shipping()
    m.least = pyo.Constraint(["a b"], rule=lambda m, _: m.ship["New York", -1] >= 6)
    m.most.deactivate()
    result = espalier.solve(m)
    assert sorted(result.conflict) == ["depot.band", "least[a b]", m.ship["New-York", -1].name + " >= 0"]


@pytest.mark.parametrize("solver", ["espalier", "asl"])
def test_duals_reach_the_suffix(solver: str) -> None:
    """With the integer held at 3, a unit more of the band ships a unit more to New-York, which gains 1."""
    m = shipping()
    m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    program = {"executable": os.environ["ESPALIER_SOLVERCORE"], "solver": "solvercore"} if solver == "asl" else {}
    pyo.SolverFactory(solver, **program).solve(m)
    assert (m.dual[m.depot.band], m.dual[m.most[1]]) == pytest.approx((1, 0))


def test_engine_options_pass_through(tmp_path: Path) -> None:
    log = tmp_path / "engine.log"
    result = espalier.solve(shipping(), engine="scip", set={"presolving/maxrounds": 0}, log=log, abs_gap=1e-3)
    assert result.objective == pytest.approx(21.5) and "SCIP Status" in log.read_text()
    assert espalier.solve(shipping(), exact=True).details["exact"]
