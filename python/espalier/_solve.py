"""Solves a model of any supported library, or a file."""

import json
import os
import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from importlib import import_module
from pathlib import Path
from typing import Any, TypedDict, Unpack

from . import _program
from ._linear import Linear, writable_names, write_lp
from ._program import StrPath
from ._result import Interrupted, Result


class Options(TypedDict, total=False):
    """The flags of `solvercore solve`, with underscores for dashes. None leaves one at its default."""

    policy: StrPath | None
    history: StrPath | None
    time_limit: float | str | timedelta | None
    gap: float | str | None
    abs_gap: float | None
    node_limit: int | None
    memory_limit: str | None
    threads: int | None
    seed: int | None
    engine: str | None
    exact: bool | None
    set: Mapping[str, object] | None
    log: StrPath | None
    warm_start: StrPath | Result | Mapping[str, float] | Any
    output: StrPath | None
    progress: bool
    # For a cluster: True or a namespace, and the flags of `kubectl espalier solve`.
    cluster: bool | str | None
    context: str | None
    pods: int | None
    spec: str | None
    rm: bool | None
    # For a job shop. A table is a path or a data frame.
    setups: Any
    calendar: Any
    resources: Any
    objective: str | None
    column: Mapping[str, str] | None
    now: str | float | datetime | None
    time_zone: str | None
    date_order: str | None
    same_step: str | None


# Each library has an adapter of the same name in _libraries.
_LIBRARIES = ("pyomo", "pulp", "linopy", "cvxpy", "mip", "pandas")


def solve(model: Any, **options: Unpack[Options]) -> Result:
    """Solve a Pyomo, PuLP, linopy, CVXPY or python-mip model and put the values back in it.

    The model may also be a path or an address, or a pandas table of a job shop's operations.
    An infeasible model gives a result, and a faulty one raises InputError.
    """
    if isinstance(model, str | os.PathLike):
        with _program.scratch() as folder:
            return solve_file(model, options, folder, lambda _: None)
    for ancestor in type(model).__mro__:
        library = ancestor.__module__.partition(".")[0]
        if library in _LIBRARIES:
            result: Result = import_module(f"._libraries.{library}", __package__).solve(model, options)
            return result
    raise TypeError(f"cannot solve a {type(model).__name__}: give a path, or a model of {', '.join(_LIBRARIES)}")


def solve_linear(model: Linear, options: Mapping[str, Any], load: Callable[[Result], None]) -> Result:
    """Solve a library's model. Load puts the result back in it, also after Ctrl-C."""
    columns, rows = writable_names(model.column_names), writable_names(model.row_names)
    start = _start_values(options)
    if start is not None:
        written = dict(zip(model.column_names, columns, strict=True))
        options = {**options, "warm_start": {written[name]: value for name, value in start.items() if name in written}}

    def rename_and_load(result: Result) -> None:
        result.columns["name"], result.rows["name"] = model.column_names, model.row_names
        if result.conflict:
            own_columns = dict(zip(columns, model.column_names, strict=True))
            own_rows = dict(zip(rows, model.row_names, strict=True))
            result.conflict = [_renamed(member, own_columns, own_rows) for member in result.conflict]
        load(result)

    with _program.scratch() as folder:
        path = folder / ((re.sub(r"\W", "_", model.name[:40], flags=re.ASCII) or "model") + ".lp")
        write_lp(model, columns, rows, path)
        return solve_file(path, options, folder, rename_and_load)


def _renamed(member: str, columns: Mapping[str, str], rows: Mapping[str, str]) -> str:
    """Give a conflict's member, which is a row or a bound such as "x <= 3", the user's name."""
    name, space, bound = member.partition(" ")
    return (columns if bound else rows).get(name, name) + space + bound


def _start_values(options: Mapping[str, Any]) -> Mapping[str, float] | None:
    start = options.get("warm_start")
    if isinstance(start, Result):
        return start.values
    return start if isinstance(start, Mapping) else None


def solve_file(
    model: StrPath, options: Mapping[str, Any], folder: Path, load: Callable[[Result], None], table: Path | None = None
) -> Result:
    """Run the program. The solution is read from JSON, unless the caller names a CSV table that it will read."""
    settings = dict(options)
    progress = settings.pop("progress", True)
    if "solution" in settings:
        raise TypeError("there is no option solution: the result holds the values, and output= keeps the files")
    start = _start_values(options)
    if start is not None:
        settings["warm_start"] = _write_start(start, folder / "start.json")
    kept = settings.get("output") is not None
    answer = table or folder / "answer.json"
    settings["solution"] = answer
    cluster = settings.pop("cluster", None)
    if cluster:
        program = _program.find_plugin()
        settings = {"namespace": None if cluster is True else cluster, "rm": True, **settings}
    else:
        program = _program.find()
        settings["output"] = settings["output"] if kept else folder / "results"

    reply = _program.run("solve", _program.flags(settings), [model], progress, program)
    if "result" not in reply.document or "error" in reply.document or not answer.exists():
        raise reply.error()
    if not kept:
        reply.document.pop("output", None)
    result = Result(reply.document, conflict=reply.document.get("conflict", []))
    if table is None:
        found = json.loads(answer.read_bytes())
        result.columns, result.rows = found.get("columns", {}), found.get("rows", {})
        result.schedule = found.get("operations")
        result.conflict = found.get("conflict", result.conflict)  # the status has only the first few
    load(result)
    if reply.interrupted:
        raise Interrupted(result)
    return result


def _write_start(values: Mapping[str, float], path: Path) -> Path | None:
    if not values:
        return None
    path.write_text(json.dumps({"columns": {"name": list(values), "value": list(map(float, values.values()))}}))
    return path
