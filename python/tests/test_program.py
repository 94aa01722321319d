import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import espalier
from espalier._linear import Linear
from espalier._solve import solve_linear

PLAN = "max\n 3 x\nst\n cap: 2 x <= 7\ngeneral\n x\nend\n"


def test_a_path_with_progress_a_start_and_an_output(capsys: pytest.CaptureFixture[str]) -> None:
    Path("-plan.lp").write_text(PLAN)
    first = espalier.solve("-plan.lp")
    assert (first.values, first.activities, first.details["model"]["integers"]) == ({"x": 3}, {"cap": 6}, 1)
    assert "read: maximize" in capsys.readouterr().err
    again = espalier.solve(Path("-plan.lp"), warm_start=first, output="kept", progress=False)
    assert Path(again.details["output"], "report.html").exists() and capsys.readouterr().err == ""


def test_faults_are_raised_with_their_cause(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("plan.lp").write_text(PLAN)
    Path("broken.lp").write_text(PLAN.replace("<=", ""))
    with pytest.raises(espalier.InputError, match="broken.lp:4: expected"):
        espalier.solve("broken.lp")
    with pytest.raises(espalier.InputError, match="unknown flag: --timelimit"):
        espalier.solve("plan.lp", timelimit=5)  # type: ignore[call-arg]
    with pytest.raises(espalier.InputError, match="absent.safetensors"):
        espalier.solve("plan.lp", policy="absent.safetensors")
    with pytest.raises(TypeError, match="cannot solve a list"):
        espalier.solve([])
    monkeypatch.setenv("PATH", ".")
    with pytest.raises(espalier.EspalierError, match="needs kubectl-espalier"):
        espalier.solve("plan.lp", cluster=True)
    monkeypatch.setenv("ESPALIER_SOLVERCORE", "./nowhere")
    with pytest.raises(espalier.EspalierError, match="nowhere was not found"):
        espalier.solve("plan.lp")


def test_any_names_survive_the_file() -> None:
    draw = random.Random(1)
    names = ["", "", "inf", "Infinity", "end", "bin", "free", "st", "e1", "1", "a\nb", "a\0b", "²", "a-b", "a", "b"]
    names += ["".join(draw.choices("ae1 .-+:<=*^\\[]~_$/é\u00a0≤", k=draw.randint(1, 4))) for _ in range(300)]
    count = len(names)
    model = Linear(maximize=True, column_names=names, cost=[1.0] * count, lower=[-1.0] * count, upper=[1e3] * count)
    model.integers = list(range(count))
    for j, name in enumerate(names):
        model.add_row(name, -5, j + 0.5, [j], [1])
    result = solve_linear(model, {}, lambda _: None)
    assert result.columns["name"] == names and result.columns["value"] == list(range(count))
    assert not [note for note in result.notes if ".lp" in note]


HARD = """
import random, espalier, pulp
draw, problem = random.Random(1), pulp.LpProblem("split")
x = [problem.add_variable(f"x{j}", cat="Binary") for j in range(60)]
misses = [problem.add_variable(f"miss{i}", 0) for i in range(7)]
problem += pulp.lpSum(misses)
for miss in misses:
    weights = [draw.randrange(100) for _ in x]
    problem += pulp.lpDot(weights, x) + miss == sum(weights) // 2
try:
    espalier.solve(problem, threads=1, warm_start={v.name: 0 for v in x})
except KeyboardInterrupt as stop:
    print(stop.result.status, stop.result.objective == pulp.value(problem.objective), stop.result.has_solution)
"""


@pytest.mark.parametrize("whole_group", [False, True], ids=["a notebook", "a terminal"])
def test_ctrl_c_keeps_the_incumbent(whole_group: bool) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", HARD], stdout=pipe, stderr=pipe, text=True, process_group=0) as python:
        try:
            assert python.stderr is not None
            assert python.stderr.readline().startswith("read:")
            while whole_group and "objective" not in python.stderr.readline():
                assert python.poll() is None
            (os.killpg if whole_group else os.kill)(python.pid, signal.SIGINT)
            printed, complaint = python.communicate(timeout=60)
        finally:
            if python.poll() is None:
                os.killpg(python.pid, signal.SIGKILL)
    assert printed.startswith("Interrupted True True" if whole_group else "Interrupted True"), complaint
