"""Compile kernels for AMD GPUs, and run them in a simulator. See docs/embedding.md."""

from ._compiler import Compiled, FunctionReport, Option, Report, compile
from ._errors import CompileError, Diagnostic, Error, KernelFault, LaunchError
from ._library import runtime_path, version
from ._simulator import RunStats, run

__all__ = [
    "CompileError",
    "Compiled",
    "Diagnostic",
    "Error",
    "FunctionReport",
    "KernelFault",
    "LaunchError",
    "Option",
    "Report",
    "RunStats",
    "compile",
    "run",
    "runtime_path",
    "version",
]
