"""Learns a policy from past models."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from . import _program
from ._program import StrPath


@dataclass
class Training:
    """A trained policy. It can be passed as policy=, like its path."""

    policy: Path
    details: dict[str, Any]
    """All that `solvercore train --json` prints."""

    def __fspath__(self) -> str:
        return os.fspath(self.policy)


def train(
    history: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    budget: float | str | timedelta | None = None,
    gap: float | str | None = None,
    progress: bool = True,
    **options: Any,
) -> Training:
    """Learn from a folder that solve(history=...) has filled, or from any models of one family.

    Other options are the flags of `solvercore train`. After an interruption, the same call resumes.
    """
    sources = [history] if isinstance(history, str | os.PathLike) else list(history)
    flags = _program.flags({"out": out, "budget": budget, "gap": gap, **options})
    reply = _program.run("train", flags, sources, progress)
    if reply.exit_code != 0 or reply.interrupted:
        raise reply.error()
    return Training(Path(out), reply.document)
