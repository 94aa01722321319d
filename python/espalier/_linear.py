"""A linear model as each library's adapter describes it, and its LP file.

The libraries' own writers lose too much: the constant, the sense, digits, or names that are keywords.
"""

import gc
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress, pairwise
from math import inf, isfinite, isnan
from operator import add
from pathlib import Path
from typing import Any

from ._program import InputError


@dataclass
class Linear:
    """Columns and rows go by position. Names are the user's, and need not be distinct. An absent bound is infinite."""

    name: str = ""
    maximize: bool = False
    constant: float = 0.0

    column_names: list[str] = field(default_factory=list)
    cost: list[float] = field(default_factory=list)
    lower: list[float] = field(default_factory=list)
    upper: list[float] = field(default_factory=list)
    integers: list[int] = field(default_factory=list)
    semi_continuous: list[int] = field(default_factory=list)

    row_names: list[str] = field(default_factory=list)
    row_lower: list[float] = field(default_factory=list)
    row_upper: list[float] = field(default_factory=list)
    # The matrix in compressed rows.
    start: list[int] = field(default_factory=lambda: [0])
    index: list[int] = field(default_factory=list)
    value: list[float] = field(default_factory=list)

    sets: list[tuple[int, list[tuple[int, float]]]] = field(default_factory=list)
    """The type of each special ordered set, and its columns with their weights."""
    indicators: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For a conditional row, the binary column and the value at which the row holds."""

    def add_row(self, name: str, lower: float, upper: float, columns: Iterable[int], values: Iterable[float]) -> None:
        self.row_names.append(name)
        self.row_lower.append(lower)
        self.row_upper.append(upper)
        self.index.extend(columns)
        self.value.extend(values)
        self.start.append(len(self.index))

    def add_rows(self, names: Iterable[str], lower: Any, upper: Any, matrix: Any) -> None:
        """Add rows from NumPy's arrays and one of SciPy's sparse matrices."""
        matrix = matrix.tocsr()
        self.row_names.extend(names)
        self.row_lower.extend(lower.tolist())
        self.row_upper.extend(upper.tolist())
        self.start.extend((matrix.indptr[1:] + len(self.index)).tolist())
        self.index.extend(matrix.indices.tolist())
        self.value.extend(matrix.data.tolist())


@contextmanager
def collection_paused() -> Iterator[None]:
    """Describing a model makes many objects and no cycles, and each collection would walk the whole model."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


_UNWRITABLE = re.compile(r"[^\w\[\](){},.#'\0]")
_BAD_START = re.compile(r"\0(?=[\d\[\](){},.#'\0]|(?i:inf|infinity)\0)")


def writable_names(names: Sequence[str]) -> list[str]:
    """Make names distinct and fit for an LP file. Each stays the same from day to day, as a policy needs."""
    text = _BAD_START.sub("\0_", _UNWRITABLE.sub("_", "\0".join(["", *names, ""])))
    written = text.split("\0")[1:-1]
    if len(written) != len(names):
        return writable_names([name.replace("\0", "_") for name in names])
    if len(set(written)) < len(written):
        seen: dict[str, int] = {}
        for k, name in enumerate(written):
            seen[name] = seen.get(name, 0) + 1
            if seen[name] > 1:
                written[k] = f"{name}~{seen[name]}"
    return written


def write_lp(model: Linear, columns: list[str], rows: list[str], path: Path) -> None:
    _check_numbers(model)
    with path.open("w", encoding="utf-8") as file:
        # Every column stands in the objective, which fixes their order.
        file.write("Maximize\n" if model.maximize else "Minimize\n")
        file.write(f" objective: {float(model.constant)}\n")
        file.write("\n".join(_terms(model.cost, columns)))
        file.write("\nSubject To\n")
        file.write("".join(_rows(model, columns, rows)))
        binaries = [j for j in model.integers if model.lower[j] == 0 and model.upper[j] == 1]
        bounded = [True] * len(columns)
        for j in binaries:
            bounded[j] = False
        file.write("Bounds\n")
        file.write("".join(_bounds(model, columns, compress(range(len(columns)), bounded))))
        generals = [j for j in model.integers if bounded[j]]
        for heading, listed in (
            ("Binary", binaries),
            ("General", generals),
            ("Semi-continuous", model.semi_continuous),
        ):
            if listed:
                file.write(heading + "\n " + "\n ".join(map(columns.__getitem__, listed)) + "\n")
        if model.sets:
            file.write("SOS\n")
        for k, (kind, members) in enumerate(model.sets):
            file.write(f" set{k}: S{kind}::\n")
            file.writelines(f"  {columns[j]}:{float(weight)}\n" for j, weight in members)
        file.write("End\n")


def _terms(values: list[float], names: Iterable[str]) -> list[str]:
    # Most models have few distinct numbers.
    text = {value: f" {float(value):+}".removesuffix(".0") + " " for value in set(values)}
    return list(map(add, map(text.__getitem__, values), names))


def _rows(model: Linear, columns: list[str], names: list[str]) -> Iterator[str]:
    terms = _terms(model.value, map(columns.__getitem__, model.index))
    labels = [f" {name}:" for name in names]
    for row, (column, when) in model.indicators.items():
        labels[row] += f" {columns[column]} = {when} ->"
    for label, lower, upper, (first, end) in zip(
        labels, model.row_lower, model.row_upper, pairwise(model.start), strict=True
    ):
        total = "".join(terms[first:end])
        if lower == -inf:
            yield f"{label}{total} <= {upper}\n"
        elif upper == inf:
            yield f"{label}{total} >= {lower}\n"
        elif lower == upper:
            yield f"{label}{total} = {lower}\n"
        else:
            yield f"{label} {lower} <={total or ' 0'} <= {upper}\n"


def _bounds(model: Linear, names: list[str], columns: Iterable[int]) -> Iterator[str]:
    for j in columns:
        lower, upper = model.lower[j], model.upper[j]
        if lower != 0 or upper != inf:
            yield f" {lower} <= {names[j]} <= {upper}\n"


def _check_numbers(model: Linear) -> None:
    """Name the place of a NaN, which a gap in the user's data leaves behind."""
    if not all(map(isfinite, model.value)):
        k = next(k for k, value in enumerate(model.value) if not isfinite(value))
        row = next(row for row, end in enumerate(model.start[1:]) if k < end)
        column = model.column_names[model.index[k]]
        raise InputError(f"the coefficient of {column} in {model.row_names[row]} is {model.value[k]}")
    if not isfinite(model.constant):
        raise InputError(f"the objective's constant is {model.constant}")
    for what, values, names in (
        ("cost", model.cost, model.column_names),
        ("lower bound", model.lower, model.column_names),
        ("upper bound", model.upper, model.column_names),
        ("side", model.row_lower, model.row_names),
        ("side", model.row_upper, model.row_names),
    ):
        if any(map(isnan, values)):
            name = next(name for name, value in zip(names, values, strict=True) if isnan(value))
            raise InputError(f"the {what} of {name} is nan")
