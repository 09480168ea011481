"""Running a kernel on numpy arrays."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _calls, _library
from ._compiler import Compiled
from ._errors import KernelFault, LaunchError

Argument = NDArray[Any] | np.generic | None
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


def run(
    code: Compiled | bytes,
    kernel: str,
    /,
    *arguments: Argument,
    grid: Extent,
    block: Extent,
    dynamic_lds: int = 0,
    max_steps: int | None = None,
) -> RunStats:
    """Runs a kernel of a code object in the simulator.

    An array is passed as a pointer, and changed in place. A numpy scalar is passed by value, and
    None as a null pointer. `grid` counts workgroups, and `block` the threads of each.

    Raises LaunchError or KernelFault.
    """
    memories = {i: to_memory(i, one) for i, one in enumerate(arguments) if one is not None}
    array = (_library.GcnArgument * len(arguments))(
        *[_library.GcnArgument(_library.NULL)] * len(arguments)
    )
    for index, memory in memories.items():
        kind = _library.BUFFER if isinstance(arguments[index], np.ndarray) else _library.VALUE
        array[index] = _library.GcnArgument(kind, memory.ctypes.data, memory.nbytes)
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
    function = _library.load().gcnSimulateCancellable
    result = _calls.call(function, data, len(data), launch, stats, borrowed=memories)
    if result.status != _library.SUCCESS:
        raise result.make_error(KernelFault if result.status == _library.FAULT else LaunchError)
    for index, memory in memories.items():
        given = arguments[index]
        if memory is not given and memory.tobytes() != np.asarray(given).tobytes():
            raise KernelFault(f"the kernel changed argument {index}, which is read-only")
    return RunStats(stats.instructions, stats.cycles)
