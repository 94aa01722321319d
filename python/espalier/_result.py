"""What a solve returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Table = dict[str, list[Any]]


@dataclass(repr=False)
class Result:
    """The answer of a solve. Figures that do not exist are None, and tables that do not are empty."""

    details: dict[str, Any]
    """All that `solvercore solve --json` prints."""
    columns: Table = field(default_factory=dict)
    """Lists of one length, ready for a data frame: name, value and reducedCost."""
    rows: Table = field(default_factory=dict)
    """Likewise: name, activity, slack and dual."""
    schedule: Any = None
    """A job shop's operations: a data frame if the shop was one, and otherwise a list of dictionaries."""
    conflict: list[str] = field(default_factory=list)
    """Why the model is infeasible: rows, and bounds such as "x <= 3", that cannot hold together."""

    @property
    def status(self) -> str:
        """Optimal, GapLimit, TimeLimit, Infeasible, Unbounded and so on."""
        return str(self.details["result"])

    @property
    def objective(self) -> float | None:
        return self._figure("objective")

    @property
    def bound(self) -> float | None:
        return self._figure("bound")

    @property
    def gap(self) -> float | None:
        return self._figure("gap")

    @property
    def seconds(self) -> float | None:
        return self._figure("seconds")

    @property
    def notes(self) -> list[str]:
        return list(self.details.get("notes", ()))

    @property
    def has_solution(self) -> bool:
        return "value" in self.columns or self.schedule is not None

    @cached_property
    def values(self) -> dict[str, float]:
        return _by_name(self.columns, "value")

    @cached_property
    def reduced_costs(self) -> dict[str, float]:
        return _by_name(self.columns, "reducedCost")

    @cached_property
    def activities(self) -> dict[str, float]:
        return _by_name(self.rows, "activity")

    @cached_property
    def slacks(self) -> dict[str, float]:
        return _by_name(self.rows, "slack")

    @cached_property
    def duals(self) -> dict[str, float]:
        return _by_name(self.rows, "dual")

    def _figure(self, name: str) -> float | None:
        return float(self.details[name]) if name in self.details else None

    def __repr__(self) -> str:
        return f"Result(status={self.status!r}, objective={self.objective}, bound={self.bound})"


def _by_name(table: Table, heading: str) -> dict[str, float]:
    return dict(zip(table["name"], map(float, table[heading]), strict=True)) if heading in table else {}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a solve or a search. What it had found is in `result`, and in the model."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result
