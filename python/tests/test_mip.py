import mip
import pytest

import espalier


def test_values_go_back_and_its_own_solver_still_works() -> None:
    m = mip.Model(solver_name=mip.CBC)
    m.verbose = 0
    x, w = m.add_var("x[New York]", ub=9, var_type=mip.INTEGER), m.add_var("w", lb=-mip.INF, ub=3)
    cap = m.add_constr(2 * x + w <= 8.5, "cap")
    m.add_constr(w >= -1e-7)
    m.objective = mip.maximize(3 * x + w + 7)
    result = espalier.solve(m)
    assert result.values == {"x[New York]": 4, "w": 0.5}
    assert (x.x, w.x, cap.slack, m.objective_value, m.num_solutions) == (4, 0.5, 0, 19.5, 1)
    assert m.status == mip.OptimizationStatus.OPTIMAL
    x.ub = 1
    m.optimize()
    assert (x.x, m.objective_value) == pytest.approx((1, 13))


def test_sets_are_not_lost() -> None:
    m = mip.Model(solver_name=mip.CBC)
    a, b, c = (m.add_var(name, ub=4) for name in "abc")
    m.add_constr(a + b + c <= 20)
    m.objective = mip.maximize(2 * a + b + 3 * c)
    m.add_sos([(a, 1), (b, 2), (c, 3)], 2)
    assert espalier.solve(m).objective == 16
    m.add_sos([(b, 1), (c, 2)], 1)
    assert espalier.solve(m).objective == 12
