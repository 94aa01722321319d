"""Runs a design search on a Python function."""

import csv
import json
import os
import re
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _program
from ._program import EspalierError, StrPath
from ._result import Interrupted

Function = Callable[[dict[str, Any]], float | Mapping[str, Any]]


@dataclass
class Study:
    """The end of a design search. With no feasible design, the best one is the nearest to it."""

    objective: float | None
    inputs: dict[str, Any]
    feasible: bool
    evaluations: list[dict[str, Any]] = field(repr=False)
    """The lines of evaluations.csv, ready for a data frame."""
    details: dict[str, Any] = field(repr=False)
    """The OptimizeRun's status."""
    front: list[dict[str, Any]] = field(repr=False)
    """With several objectives, the evaluations that no other beats in all of them."""

    @property
    def importance(self) -> dict[str, float]:
        """The share that each of the main inputs has in the first objective's variation."""
        return {entry["input"]: entry["share"] for entry in self.details.get("importance", ())}


def optimize(
    function: Function,
    variables: Mapping[str, Any] | None = None,
    *,
    catalog: Any = None,
    catalogs: Mapping[str, Any] | None = None,
    start_from: Iterable[Any] = (),
    output: StrPath | None = None,
    progress: bool = True,
    **spec: Any,
) -> Study:
    """Search for the design at which a function is least.

    The function takes a dictionary of inputs. It returns the objective, or a dictionary such as an evaluator prints.
    A variable is a pair of bounds, a range of whole numbers, a list of values, or a dictionary of an OptimizeRun's
    fields. A catalogue is a path or a data frame, and so is each table of earlier evaluations to start from.
    Other options are that resource's fields, such as max_evaluations, objectives or constraints.
    """
    with _program.scratch() as folder, _Evaluator(function).listening(folder / "socket") as evaluator:
        fields = {re.sub(r"_(.)", lambda match: match[1].upper(), name): value for name, value in spec.items()}
        fields["evaluator"] = fields.get("evaluator", {}) | evaluator.spec
        fields["output"] = {"uri": _uri(output or folder / "results")}
        if variables:
            fields["variables"] = [{"name": name, **_variable(values)} for name, values in variables.items()]
        if catalog is not None:
            fields["catalog"] = _source(catalog, folder / "catalog.csv")
        for k, (name, table) in enumerate((catalogs or {}).items()):
            fields.setdefault("catalogs", []).append({"name": name, **_source(table, folder / f"catalog-{k}.csv")})
        for k, table in enumerate(start_from):
            fields.setdefault("startFrom", []).append(_source(table, folder / f"earlier-{k}.csv"))
        resource = {"apiVersion": "espalier.dev/v1alpha1", "kind": "OptimizeRun", "metadata": {"name": "study"}}
        manifest = folder / "study.yaml"
        manifest.write_text(json.dumps(resource | {"spec": fields}, default=_plain))

        reply = _program.run("run", [], [manifest], progress)
        status = reply.document.get("status", {})
        if "best" not in status:
            raise reply.error() from evaluator.last_error
        best = status["best"]
        evaluations, front = _table(status, "evaluations.csv"), _table(status, "front.csv")
        study = Study(best.get("objective"), best["inputs"], best.get("feasible", False), evaluations, status, front)
        if reply.interrupted:
            raise Interrupted(study)
        if status.get("stopReason") in ("EvaluatorFailing", "EvaluatorUnavailable"):
            raise EspalierError(f"the function keeps failing: {status.get('lastError')}") from evaluator.last_error
        return study


def _source(table: Any, path: Path) -> dict[str, str]:
    """Name a table, after writing it to the path if it is a data frame."""
    if hasattr(table, "to_csv"):
        table.to_csv(path, index=any(table.index.names))
        table = path
    return {"uri": _uri(table)}


def _uri(place: StrPath) -> str:
    """Keep a relative path from being taken from the manifest's folder."""
    return os.fspath(place) if "://" in os.fspath(place) else os.path.abspath(place)


def _variable(values: Any) -> Mapping[str, Any]:
    match values:
        case Mapping():
            return values
        case range(step=1):
            return {"min": values.start, "max": values.stop - 1, "type": "integer"}
        case tuple() if len(values) == 2 and not isinstance(values[0], str):
            return {"min": values[0], "max": values[1]}
    return {"values": list(values)}


def _plain(value: Any) -> Any:
    """Let JSON take NumPy's numbers and arrays, and paths."""
    return value.tolist() if hasattr(value, "tolist") else _uri(value)


def _table(status: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    path = Path(status.get("artifacts", {}).get("uri", "").removeprefix("file://"), name)
    if not path.is_absolute() or not path.exists():  # it is in a remote store, or the run has none
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return [{heading: _cell(text) for heading, text in line.items()} for line in csv.DictReader(file)]


def _cell(text: str) -> Any:
    try:
        return json.loads(text or "null")
    except ValueError:
        return text


class _Evaluator:
    """Answers the evaluator protocol in this process, so that closures and a notebook's functions work."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.last_error: Exception | None = None
        self.spec: dict[str, Any] = {}

    @contextmanager
    def listening(self, address: Path) -> Iterator["_Evaluator"]:
        # The address is new each time, so that answers of a function that may have changed are never reused.
        self.spec = {
            "command": [sys.executable, "-I", "-S", str(Path(__file__).with_name("_bridge.py").absolute())],
            "env": {"BRIDGE_SOCKET": str(address)},
        }
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(address))
            listener.listen()
            threading.Thread(target=self._accept, args=[listener], daemon=True).start()
            try:
                yield self
            finally:
                listener.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):  # the search is over
            while True:
                connection, _ = listener.accept()
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with suppress(ConnectionError), connection, connection.makefile("rb") as requests:
            for line in requests:
                if line.strip():
                    connection.sendall(self._answer(json.loads(line)).encode() + b"\n")

    def _answer(self, request: Mapping[str, Any]) -> str:
        try:
            found = self.function(request["inputs"])
            answer = found if isinstance(found, Mapping) else {"objective": float(found)}
            return json.dumps({**answer, "id": request["id"]}, default=_plain)
        except Exception as error:  # noqa: BLE001 (any failure of the function is that of one design)
            self.last_error = error
            return json.dumps({"id": request["id"], "error": f"{type(error).__name__}: {error}"})
