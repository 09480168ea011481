"""Compiling from memory to memory."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict, cast

from . import _calls, _library
from ._errors import CompileError, Diagnostic

Setting = str | int | bool | os.PathLike[str]
Option = Setting | Sequence[Setting] | None
"""A sequence sets the option once for each item, and None leaves it alone."""


class Occupancy(TypedDict):
    waves: int
    max_waves: int
    limit: str


class RewriteLog(TypedDict):
    fired: int
    declined: dict[str, int]


class Spill(TypedDict):
    file: str
    line: int
    home: str
    bytes: int
    stores: int
    reloads: int


class SourceLine(TypedDict):
    file: str
    line: int
    instructions: int
    sgprs: int
    vgprs: int
    agprs: int


class FunctionReport(TypedDict, total=False):
    """docs/research.md says what the keys mean, and when each is there."""

    name: str
    kernel: bool
    isel: str
    regalloc: str
    isel_reason: str
    regalloc_reason: str
    spills: list[Spill]
    rewrites: dict[str, RewriteLog]
    rules: dict[str, int]
    sgprs: int
    vgprs: int
    agprs: int
    spilled_sgprs: int
    spilled_vgprs: int
    scratch: int
    lds: int
    dynamic_lds: bool
    occupancy: Occupancy
    instructions: dict[str, int]
    pressure: dict[str, list[int]]
    lines: list[SourceLine]


class Report(TypedDict):
    chip: str
    features: str
    functions: list[FunctionReport]


class Compiled:
    """What compile() returns. `bytes(compiled)` is its output."""

    def __init__(self, result: _library.Result) -> None:
        self._result = result
        self.output: bytes = result.get_output()
        self.diagnostics: tuple[Diagnostic, ...] = tuple(result.diagnostics)

    def __bytes__(self) -> bytes:
        return self.output

    @property
    def text(self) -> str:
        """The output, if it is IR or assembly."""
        if b"\0" in self.output:
            raise ValueError("the output is binary; use .output, or compile with emit='asm'")
        return self.output.decode()

    @property
    def report(self) -> Report:
        return cast(Report, json.loads(self._result.get_report(_library.JSON)))

    @property
    def report_table(self) -> str:
        return self._result.get_report(_library.TABLE)

    @property
    def report_html(self) -> str:
        """It has the plot only if the compile had `pressure=True`."""
        return self._result.get_report(_library.HTML)


def list_settings(options: dict[str, Option]) -> Iterator[tuple[str, str]]:
    """The names and values that the library takes. Plugins come before their passes."""
    for name in sorted(options, key=lambda name: name != "load_pass_plugin"):
        option = options[name]
        if option is None:
            continue
        values = [option] if isinstance(option, str) or not isinstance(option, Sequence) else option
        if not all(isinstance(one, str | int | os.PathLike) for one in values):
            raise TypeError(f"the option {name} takes text, integers or paths, not {option!r}")
        texts = [str(one).lower() if isinstance(one, int) else os.fspath(one) for one in values]
        for text in [",".join(texts)] if name == "mattr" else texts:
            yield name.replace("_", "-"), text


def compile(
    source: str | bytes | os.PathLike[str] | Compiled,
    /,
    *,
    name: str | None = None,
    **options: Option,
) -> Compiled:
    """Compiles MLIR, LLVM IR or Machine IR.

    `source` is the text or the bytes themselves, a path, or the result of a compile that
    stopped at a stage. `name` is what messages call it. The options are gcnc's, with `_` for `-`:

        compile(text, mcpu="gfx942", O=2, stop_at="selected", patterns="fuse.pdll", passes="cse")

    Raises CompileError.
    """
    if isinstance(source, os.PathLike):
        name, source = name or os.fspath(source), Path(source).read_bytes()
    if not isinstance(source, str | bytes | Compiled):
        raise TypeError(f"cannot compile a {type(source).__name__}")
    data = source.encode() if isinstance(source, str) else bytes(source)
    settings = [_library.GcnOption(*map(_library.encode, pair)) for pair in list_settings(options)]
    array = (_library.GcnOption * len(settings))(*settings)
    label = _library.encode(name) if name else None
    function = _library.load().gcnCompileCancellable
    result = _calls.call(function, label, data, len(data), array, len(array))
    if result.status != _library.SUCCESS:
        raise result.make_error(CompileError)
    return Compiled(result)
