"""A job shop as pandas tables."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from .. import _program
from .._result import Result
from .._solve import solve_file


def solve(operations: Any, options: Mapping[str, Any]) -> Result:
    if not isinstance(operations, pd.DataFrame):
        raise TypeError(f"a job shop must be a DataFrame of operations, not a {type(operations).__name__}")
    with _program.scratch() as folder:
        settings = dict(options)
        if isinstance(settings.get("warm_start"), Result):
            settings["warm_start"] = settings["warm_start"].schedule
        for name, value in settings.items():
            if isinstance(value, pd.DataFrame):
                settings[name] = _write(value, folder / f"{name}.csv")
        table = folder / "schedule.csv"

        def load(result: Result) -> None:
            if result.objective is not None:
                result.schedule = _read_schedule(table, operations)

        return solve_file(_write(operations, folder / "operations.csv"), settings, folder, load, table)


def _write(frame: Any, path: Path) -> Path:
    frame = frame.reset_index(drop=not any(frame.index.names))
    for heading in frame.select_dtypes("timedelta"):
        frame[f"{heading} (s)"] = frame.pop(heading).dt.total_seconds()
    frame.to_csv(path, index=False, float_format="%.15g")  # a gap makes a column of whole numbers into floats
    return path


def _read_schedule(path: Path, operations: Any) -> Any:
    """Give names their types back, so that the schedule merges with the operations."""
    schedule = pd.read_csv(path, dtype=dict.fromkeys(("job", "machine", "operation"), str), keep_default_na=False)
    for heading in ("job", "machine"):
        if heading in operations and heading in schedule:
            known = {str(name): name for name in operations[heading].unique()}
            schedule[heading] = [known.get(name, known.get(name.removeprefix("'"), name)) for name in schedule[heading]]
    for heading in schedule.columns.intersection(["start", "end", "due"]):
        schedule[heading] = _times(schedule[heading])
    return schedule


def _times(cells: Any) -> Any:
    """Read numbers or dates, of which some may be missing."""
    cells = cells.mask(cells == "")
    with suppress(ValueError):
        return pd.to_numeric(cells)
    local = cells.str.replace(r"(?<=:\d\d)[+-]\d\d:\d\d$", "", regex=True)
    if (local != cells)[cells.notna()].all():  # the table's own dates had offsets
        return pd.to_datetime(cells, format="ISO8601", utc=True)
    return pd.to_datetime(local, format="ISO8601")
