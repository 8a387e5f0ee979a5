"""Runs the built program for the scripts in this folder."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("CAVITY", str(ROOT / "build" / "cavity"))

Row = dict[str, Any]


@dataclass
class Run:
    rows: list[Row]
    seconds: float
    peak_bytes: int


def run(arguments: str, program: str = PROGRAM) -> Run:
    """Rows that are not ok come back too; any other failure raises."""
    began = time.monotonic()
    has_rows = " --to " not in arguments
    command = [program, *arguments.split(), *(["--format", "json"] if has_rows else [])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        raise SystemExit(f"failed: cavity {arguments}")
    rows = json.loads(output)["results"] if has_rows else []
    return Run(rows, time.monotonic() - began, usage.ru_maxrss * 1024)


def print_row(*cells: object) -> None:
    """A row of a Markdown table."""
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
