from typing import Any

import pandas as pd
import pytest

import espalier


def test_a_table_of_operations_gives_a_schedule() -> None:
    operations = pd.DataFrame({"job": ["007", "007", "-b", "-b"], "machine": [1, 2, 2, 1], "duration": [3, 2, 4, 1]})
    result = espalier.solve(operations)
    assert (result.status, result.objective) == ("Optimal", 6)
    schedule = operations.merge(result.schedule, on=["job", "machine"])
    assert (schedule["end"] - schedule["start"]).tolist() == [3, 2, 4, 1]
    assert espalier.solve(operations, warm_start=result).objective == 6


def test_durations_may_be_time_spans() -> None:
    spans = pd.to_timedelta([90, 30], unit="min")
    result = espalier.solve(pd.DataFrame({"job": ["a", "b"], "machine": ["saw", "saw"], "duration": spans}))
    assert result.objective == 7200


def test_dates_go_in_and_come_out() -> None:
    monday = pd.Timestamp("2027-01-04 06:00")
    operations = pd.DataFrame(
        {
            "job": ["a", "b"],
            "machine": "saw",
            "duration": pd.to_timedelta([3, 2], unit="h"),
            "due": [monday + pd.Timedelta(hours=9), monday + pd.Timedelta(hours=2)],
        }
    )
    downtime = pd.DataFrame({"closed from": ["2027-01-04 09:00"], "closed until": ["2027-01-04 10:00"]})
    result = espalier.solve(operations, calendar=downtime, now=monday)
    assert result.objective == 0
    assert result.schedule["end"].dt.hour.tolist() == [12, 8]
    again = espalier.solve(operations, calendar=downtime, now=monday + pd.Timedelta(hours=1), warm_start=result)
    assert again.details["moved"] == 0


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_plan_has_dates_and_side_tables(zone: str | None) -> None:
    """The clocks go forward on the Sunday. One operator does both jobs, in shifts from 08:00 to 12:00."""
    operations = pd.DataFrame(
        {
            "job": ["a", "b"],
            "machine": ["saw", "drill"],
            "duration": pd.to_timedelta([4, 2], unit="h"),
            "operator": "crew",
            "due": [pd.Timestamp("2027-03-27 11:00"), None],
        }
    )
    tables: dict[str, Any] = {
        "calendar": pd.DataFrame({"machine": [None], "days": "Mon-Sun", "open from": "08:00", "open until": "12:00"}),
        "resources": pd.DataFrame({"name": ["crew"], "count": [1]}),
        "time_zone": zone,
    }
    result = espalier.solve(operations, now=pd.Timestamp("2027-03-27 08:00"), **tables)
    schedule = result.schedule.set_index("job")
    assert [str(end)[:16] for end in schedule["end"]] == ["2027-03-27 12:00", "2027-03-28 10:00"]
    assert (schedule["end"] - schedule["due"])["a"] == pd.Timedelta(hours=1) and result.details["lateJobs"] == 1
    later = espalier.solve(operations, now=pd.Timestamp("2027-03-27 09:00"), warm_start=result, **tables)
    assert later.schedule["end"].tolist() == result.schedule["end"].tolist()


def test_an_impossible_deadline_is_named() -> None:
    result = espalier.solve(pd.DataFrame({"job": ["a"], "machine": ["saw"], "duration": [5], "deadline": [4]}))
    assert (result.status, result.schedule) == ("Infeasible", None) and result.conflict == ['job "a" must end by 4']
