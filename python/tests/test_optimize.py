from typing import Any

import pandas as pd
import pytest

import espalier


def test_a_closure_is_searched_over_a_catalogue() -> None:
    seen = []

    def mass(design: dict[str, Any]) -> dict[str, Any]:
        seen.append(design)
        if design["teeth"] == 3:
            raise ValueError("the mesh failed")
        return {"objective": design["density"] * design["teeth"], "constraints": [2 - design["teeth"]]}

    catalog = pd.DataFrame({"maker": ["A", "B"], "density": [7.8, 2.7]})
    study = espalier.optimize(mass, {"teeth": range(1, 5)}, catalog=catalog, workers=2)
    assert (study.objective, study.inputs, study.feasible) == (5.4, {"maker": "B", "density": 2.7, "teeth": 2}, True)
    assert len(study.evaluations) == len(seen) == 8
    assert {line["error"] for line in study.evaluations} == {None, "ValueError: the mesh failed"}


def test_a_changed_function_is_not_answered_from_the_output() -> None:
    for peak in (0.25, 0.75):
        study = espalier.optimize(
            lambda design: -((design["x"] - peak) ** 2),  # noqa: B023
            {"x": (0, 1)},
            direction="maximize",
            max_evaluations=20,
            output="kept",
        )
        assert study.inputs["x"] == pytest.approx(peak, abs=0.05)


def test_faults_are_raised_with_their_cause() -> None:
    with pytest.raises(espalier.EspalierError, match="KeyError") as raised:
        espalier.optimize(lambda design: design["y"], {"x": (0, 1)}, max_evaluations=3)
    assert isinstance(raised.value.__cause__, KeyError)
    with pytest.raises(espalier.InputError, match="maxEvaluation"):
        espalier.optimize(lambda _: 0, {"x": (0, 1)}, max_evaluation=3)


def test_named_outputs_give_a_front_over_several_catalogues() -> None:
    def frame(design: dict[str, Any]) -> dict[str, Any]:
        size = design["top.size"] + design["leg.size"]
        return {"metrics": {"mass": size, "sag": 12 / size + design["leg.size"]}}

    sizes = pd.DataFrame({"size": [1, 2, 3]})
    goal: dict[str, Any] = {
        "catalogs": {"top": sizes, "leg": sizes},
        "objectives": [{"metric": "mass"}, {"metric": "sag"}],
        "constraints": [{"metric": "sag", "max": 6}],
    }
    study = espalier.optimize(frame, **goal)
    assert sorted((line["metric_mass"], line["metric_sag"]) for line in study.front) == [(3, 5), (4, 4)]
    again = espalier.optimize(frame, start_from=[pd.DataFrame(study.evaluations)], **goal)
    assert again.details["imported"] > 0 and again.objective == 3


def test_the_input_that_matters_is_named() -> None:
    study = espalier.optimize(lambda design: (design["x"] - 0.3) ** 2, {"x": (0, 1), "y": (0, 1)}, max_evaluations=30)
    assert study.importance["x"] > 0.9
