"""Running a kernel on numpy arrays."""

import ctypes
import operator
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _calls, _library
from ._compiler import Compiled, Option, list_settings
from ._errors import KernelFault, LaunchError

Argument = NDArray[Any] | np.generic | bytes | ctypes.c_void_p | None
Extent = SupportsIndex | Sequence[SupportsIndex]


@dataclass(frozen=True)
class RunStats:
    instructions: int
    """Summed over all waves."""
    cycles: int
    """From a model, and not from hardware."""


def check_count(name: str, count: SupportsIndex, bits: int = 32) -> int:
    """ctypes would wrap a number that does not fit."""
    if not 0 <= operator.index(count) < 1 << bits:
        raise ValueError(f"{name} takes numbers from 0 to 2**{bits} - 1, not {count}")
    return operator.index(count)


def to_three(name: str, extent: Extent) -> tuple[int, ...]:
    counts = extent if isinstance(extent, Sequence) else [extent]
    if not 1 <= len(counts) <= 3:
        raise ValueError(f"{name} has one to three dimensions")
    return tuple(check_count(name, count) for count in [*counts, 1, 1][:3])


def to_memory(index: int, argument: Argument) -> NDArray[Any]:
    """The array that the simulator works on, which is a copy unless it may be changed."""
    if isinstance(argument, bytes):
        argument = np.frombuffer(argument, np.uint8)
    if not isinstance(argument, np.ndarray | np.generic):
        raise TypeError(
            f"argument {index} is a {type(argument).__name__}; pass an array, None, or a scalar "
            "with a width, such as np.int32(7)"
        )
    if argument.dtype.hasobject or not argument.dtype.isnative:
        raise TypeError(f"argument {index} has the dtype {argument.dtype}, which no kernel reads")
    if not argument.flags.c_contiguous:
        raise ValueError(f"argument {index} is not in C order; use np.ascontiguousarray")
    if isinstance(argument, np.ndarray) and argument.flags.writeable:
        return argument
    return np.array(argument)


def get_extent(array: NDArray[Any]) -> tuple[int, int]:
    """The address of the lowest byte of an array or a view, and the count up to its highest."""
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    first = array.ctypes.data + sum(min(reach, 0) for reach in reaches)
    return first, sum(map(abs, reaches)) + array.itemsize if array.size else 0


def share(array: NDArray[Any]) -> _library.GcnArgument:
    if not isinstance(array, np.ndarray) or array.dtype.hasobject or not array.flags.writeable:
        raise TypeError("host_memory takes numpy arrays of numbers that may be written")
    return _library.GcnArgument(_library.HOST_MEMORY, *get_extent(array))


def run(
    code: Compiled | bytes,
    kernel: str,
    /,
    *arguments: Argument,
    grid: Extent,
    block: Extent,
    dynamic_lds: int = 0,
    max_steps: int | None = None,
    host_memory: Sequence[NDArray[Any]] = (),
    **options: Option,
) -> RunStats:
    """Runs a kernel of a code object in the simulator.

    An array is passed as a pointer, and changed in place. A numpy scalar, a record or `bytes` is
    passed by value, and None as a null pointer. The kernel finds the arrays of `host_memory` at
    their own addresses, so a `ctypes.c_void_p` or a number in a buffer can point into them.

    `grid` counts workgroups, and `block` the threads of each. `options` are those of gcn-run, such
    as ignore_races=True. What the kernel prints goes to sys.stdout.

    Raises LaunchError or KernelFault.
    """
    memories, entries = {}, []
    for index, one in enumerate(arguments):
        if one is None or isinstance(one, ctypes.c_void_p):
            entries.append(_library.GcnArgument(_library.POINTER_TO_HOST, one))
        else:
            memory = memories[index] = to_memory(index, one)
            kind = _library.BUFFER if isinstance(one, np.ndarray) else _library.VALUE
            entries.append(_library.GcnArgument(kind, memory.ctypes.data, memory.nbytes))
    entries += map(share, host_memory)
    array = (_library.GcnArgument * len(entries))(*entries)
    pairs = [_library.GcnOption(*map(_library.encode, pair)) for pair in list_settings(options)]
    settings = (_library.GcnOption * len(pairs))(*pairs)
    launch = _library.GcnLaunch(
        _library.encode(kernel),
        to_three("grid", grid),
        to_three("block", block),
        check_count("dynamic_lds", dynamic_lds),
        array,
        len(array),
        check_count("max_steps", max_steps or 0, bits=64),
    )
    data, stats = bytes(code), _library.GcnRunStats()
    result = _calls.call(
        _library.load().gcnSimulateWithOptions,
        *(data, len(data), launch, settings, len(settings), stats),
        borrowed=[*memories.values(), *host_memory],
    )
    if printed := result.get_output():
        sys.stdout.write(_library.decode(printed))
    if result.status != _library.SUCCESS:
        raise result.make_error(KernelFault if result.status == _library.FAULT else LaunchError)
    for index, memory in memories.items():
        given = arguments[index]
        if memory is not given and memory.tobytes() != np.asarray(given).tobytes():
            raise KernelFault(f"the kernel changed argument {index}, which is read-only")
    return RunStats(stats.instructions, stats.cycles)
