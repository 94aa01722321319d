"""Solve recurring optimisation problems, sooner each time.

This package writes a model, runs the program solvercore and reads its answer. It holds no solver logic.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _register
from ._optimize import Study, optimize
from ._program import EspalierError, InputError
from ._result import Interrupted, Result
from ._solve import solve
from ._train import Training, train

if TYPE_CHECKING:
    from ._libraries.cvxpy import CVXPY as CVXPY
    from ._libraries.pulp import PuLP as PuLP

__all__ = ["EspalierError", "InputError", "Interrupted", "Result", "Study", "Training", "optimize", "solve", "train"]

_register.with_pyomo()


def __getattr__(name: str) -> Any:
    """Import a library only when its solver class is asked for."""
    if name in ("PuLP", "CVXPY"):
        return getattr(import_module(f"._libraries.{name.lower()}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
