"""Finds and runs solvercore."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NoReturn

StrPath = str | os.PathLike[str]

_BUNDLED = Path(__file__).with_name("_bundle") / "bin" / "solvercore"
_BAD_INPUT, _INTERRUPTED = 2, 4
_ERROR_PREFIXES = ("solvercore: ", "kubectl espalier: ")


class EspalierError(RuntimeError):
    """The program could not be run, or failed."""


class InputError(EspalierError, ValueError):
    """A model, a file or an option is at fault. Trying again cannot help."""


def find() -> str:
    named = os.environ.get("ESPALIER_SOLVERCORE")
    program = shutil.which(named) if named else shutil.which(_BUNDLED) or shutil.which("solvercore")
    if program is None:
        raise EspalierError(
            f"the program {named or 'solvercore'} was not found: install the wheel from `make dist`, which holds it, "
            "or put it on the PATH, or name it in ESPALIER_SOLVERCORE"
        )
    return os.fspath(program)


def find_plugin() -> str:
    program = shutil.which("kubectl-espalier")
    if program is None:
        raise EspalierError("solving on a cluster needs kubectl-espalier on the PATH: `make build` puts it in bin/")
    return program


def available() -> bool:
    try:
        return bool(find())
    except EspalierError:
        return False


def main() -> NoReturn:
    """Be the command solvercore, which the wheel installs."""
    os.execv(_BUNDLED, ["solvercore", *sys.argv[1:]])


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="espalier-") as folder:
        yield Path(folder)


def flags(options: Mapping[str, Any]) -> list[str]:
    """Spell keyword arguments as flags. A mapping repeats its flag, as set={"a": 1} does for --set a=1."""
    spelt = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            spelt += [f"{flag}={key}={_text(item)}" for key, item in value.items()]
        elif value is not None:
            spelt.append(f"{flag}={_text(value)}")
    return spelt


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case timedelta():
            return f"{value.total_seconds():f}"
        case datetime():
            return value.isoformat()
        case os.PathLike():
            return str(os.fspath(value))
    return str(value)


@dataclass
class Reply:
    """What the program printed with --json, and how it ended."""

    document: dict[str, Any]
    exit_code: int
    complaint: str
    interrupted: bool

    def error(self) -> BaseException:
        """Say why there is no answer."""
        if self.interrupted:
            return KeyboardInterrupt()
        message = self.document.get("error") or self.complaint
        if self.exit_code == _BAD_INPUT:
            return InputError(message)
        if self.exit_code < 0:
            return EspalierError(f"solvercore was killed by {signal.Signals(-self.exit_code).name}. {message}".strip())
        return EspalierError(message or f"solvercore ended with the exit code {self.exit_code}")


def run(command: str, options: Iterable[str], arguments: Iterable[StrPath], progress: bool, program: str = "") -> Reply:
    """Run a command to its end. Ctrl-C asks it to stop, which saves its work, and a second one kills it."""
    argv = [program or find(), command, "--json", *options, "--", *arguments]
    lines: list[str] = []
    interrupted = False
    with (
        tempfile.TemporaryFile() as printed,
        subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=printed, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as process,
    ):
        try:
            try:
                _follow(process, lines, progress)
            except KeyboardInterrupt:
                interrupted = True
                process.send_signal(signal.SIGINT)
                _follow(process, lines, progress)
        finally:
            process.kill()
        printed.seek(0)
        text = printed.read()
    complaints = [line.partition(": ")[2] for line in lines if line.startswith(_ERROR_PREFIXES)]
    return Reply(
        document=json.loads(text) if text.endswith(b"}\n") else {},
        exit_code=process.returncode,
        complaint="".join(complaints or lines[-20:]).strip(),
        interrupted=interrupted or process.returncode == _INTERRUPTED,
    )


def _follow(process: "subprocess.Popen[str]", lines: list[str], progress: bool) -> None:
    """Relay progress through sys.stderr, which a notebook shows. An error is raised, not shown."""
    failing = False
    for line in process.stderr or ():
        lines.append(line)
        failing = failing or line.startswith(_ERROR_PREFIXES)
        if progress and not failing:
            print(line, end="", file=sys.stderr, flush=True)
    process.wait()
