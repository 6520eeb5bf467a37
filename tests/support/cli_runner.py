"""Helpers that run the `signseek` command in a subprocess."""

import json
import subprocess
import sys

from signseek.error_log import UNEXPECTED_ERROR_MESSAGE, get_error_log_path
from tests.conftest import REPOSITORY_ROOT

SIGNSEEK_COMMAND = [sys.executable, "-m", "signseek"]

# Runs the command, and exits with status 99 at the first socket operation.
OFFLINE_SCRIPT = """
import os, sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(99))
from signseek.__main__ import main
main()
"""


def start_signseek(
    *arguments: object, program: list[str] = SIGNSEEK_COMMAND
) -> subprocess.Popen[str]:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [*program, *map(str, arguments)], cwd=REPOSITORY_ROOT, text=True, **pipes
    )


def run_signseek(
    *arguments: object, program: list[str] = SIGNSEEK_COMMAND
) -> subprocess.CompletedProcess[str]:
    with start_signseek(*arguments, program=program) as process:
        stdout, stderr = process.communicate()
    assert "Traceback" not in stderr, stderr
    assert UNEXPECTED_ERROR_MESSAGE not in stderr, get_error_log_path().read_text(encoding="utf-8")
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def parse_json_lines(text: str) -> list[dict]:
    def reject_constant(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=reject_constant) for line in text.splitlines()]
