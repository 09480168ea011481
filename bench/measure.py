"""What the compiler's benchmarks share: finding the tools, and measuring one process."""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def add_common_options(parser: argparse.ArgumentParser) -> None:
    built = Path(__file__).resolve().parent.parent / "build" / "bin"
    parser.add_argument("--bin", type=Path, default=built, help="the folder of the built tools")
    parser.add_argument("--flags", type=shlex.split, default=[], help="further gcnc flags")
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the fastest of")


def find_tools(built: Path) -> None:
    llvm = call(["llvm-config-22", "--bindir"]).strip()
    os.environ["PATH"] = os.pathsep.join([str(built.resolve()), llvm, os.environ["PATH"]])


def gcnc(source: Path, chip: str, out: Path, flags: list[str]) -> Command:
    return ["gcnc", source, f"--mcpu={chip}", "-o", out, *flags]


def llc(source: Path, chip: str, out: Path) -> Command:
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    return ["llc", "-O3", *target, "-filetype=obj", source, "-o", out]


def run(command: Command) -> tuple[str, Cost]:
    """The command's output and cost. A failure ends the benchmark."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{shlex.join(map(str, command))} exited {process.returncode}:\n{output}")
    return output, Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def call(command: Command) -> str:
    return run(command)[0]


def measure(commands: list[Command], repeat: int) -> list[Cost]:
    """The fastest run of each command. They take turns, so that load falls on all alike."""
    rounds = [[run(command)[1] for command in commands] for _ in range(repeat)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]
