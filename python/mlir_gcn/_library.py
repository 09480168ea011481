"""The declarations of gcn-c/GCN.h. A call releases the interpreter's lock."""

import ctypes
import functools
import os
import weakref
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Final

from ._errors import Diagnostic, Error, Severity

SUCCESS, ERROR, FAULT = range(3)
TABLE, JSON, HTML = range(3)
BUFFER, VALUE, NULL, POINTER_TO_HOST, HOST_MEMORY = range(5)
SEVERITIES: Final[tuple[Severity, ...]] = ("error", "warning", "remark")


class GcnDiagnostic(ctypes.Structure):
    _fields_ = [
        ("severity", c_int),
        ("message", c_char_p),
        ("file", c_char_p),
        ("line", c_uint32),
        ("column", c_uint32),
    ]


class GcnOption(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class GcnArgument(ctypes.Structure):
    _fields_ = [("kind", c_int), ("data", c_void_p), ("size", c_size_t)]


class GcnLaunch(ctypes.Structure):
    _fields_ = [
        ("kernel", c_char_p),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("dynamicLDS", c_uint32),
        ("arguments", POINTER(GcnArgument)),
        ("numArguments", c_size_t),
        ("maxSteps", c_uint64),
    ]


class GcnRunStats(ctypes.Structure):
    _fields_ = [("instructions", c_uint64), ("cycles", c_uint64)]


# The result type, then the parameters.
SIGNATURES: Final = {
    "gcnGetVersion": (c_char_p,),
    "gcnCompileCancellable": (
        *(c_void_p, c_char_p, c_char_p, c_size_t),
        *(POINTER(GcnOption), c_size_t, POINTER(c_int)),
    ),
    "gcnSimulateWithOptions": (
        *(c_void_p, c_char_p, c_size_t, POINTER(GcnLaunch)),
        *(POINTER(GcnOption), c_size_t, POINTER(GcnRunStats), POINTER(c_int)),
    ),
    "gcnResultGetStatus": (c_int, c_void_p),
    "gcnResultGetMessages": (c_char_p, c_void_p),
    "gcnResultGetDiagnostic": (POINTER(GcnDiagnostic), c_void_p, c_size_t),
    "gcnResultGetOutput": (c_void_p, c_void_p, POINTER(c_size_t)),
    "gcnResultGetReport": (c_char_p, c_void_p, c_int),
    "gcnResultDestroy": (None, c_void_p),
}

PATH: Final = Path(os.environ.get("MLIR_GCN_LIBRARY") or Path(__file__).with_name("libGCN.so"))


@functools.cache
def load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(PATH))
    except OSError as error:
        raise Error(f"cannot load {PATH}, which needs libllvm22 and libmlir-22: {error}") from None
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


def version() -> str:
    """The version of the library, such as "0.1.0"."""
    return decode(load().gcnGetVersion())


def runtime_path() -> Path:
    """The host runtime on the simulator, for `mlir-runner --shared-libs`."""
    return PATH.with_name("libgcn_runtime.so")


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} has a null character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


class Result:
    """Owns a GcnResult."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        weakref.finalize(self, load().gcnResultDestroy, handle)
        self.status: int = load().gcnResultGetStatus(handle)
        self.diagnostics: list[Diagnostic] = []
        while pointer := load().gcnResultGetDiagnostic(handle, len(self.diagnostics)):
            one = pointer.contents
            place = os.fsdecode(one.file), one.line, one.column
            severity = SEVERITIES[int(one.severity)]
            self.diagnostics.append(Diagnostic(severity, decode(one.message), *place))

    def make_error(self, kind: type[Error]) -> Error:
        return kind(decode(load().gcnResultGetMessages(self._handle)).rstrip(), self.diagnostics)

    def get_output(self) -> bytes:
        size = c_size_t()
        return ctypes.string_at(load().gcnResultGetOutput(self._handle, size), size.value)

    def get_report(self, form: int) -> str:
        return decode(load().gcnResultGetReport(self._handle, form))
