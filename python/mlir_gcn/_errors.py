"""Diagnostics and exceptions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "remark"]


@dataclass(frozen=True)
class Diagnostic:
    """The file is empty, or the line 0, where there is none."""

    severity: Severity
    message: str
    file: str
    line: int
    column: int


class Error(Exception):
    """The base of this package's exceptions. The text is what gcnc or gcn-run prints."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = tuple(diagnostics)


class CompileError(Error):
    """The input or an option is wrong."""


class LaunchError(Error):
    """The launch does not fit the kernel, or the simulator lacks an instruction."""


class KernelFault(Error):
    """The simulated kernel did something wrong, such as an access outside its buffers."""
