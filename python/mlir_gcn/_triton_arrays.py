"""Numpy arrays and CPU tensors as the arguments of Triton's kernels."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import LaunchError
from ._simulator import get_extent


class TensorView(np.ndarray[Any, Any]):
    """An array with the methods of a tensor that Triton and its autotuner call."""

    def data_ptr(self) -> int:
        return int(self.ctypes.data)

    def ptr_range(self) -> int:
        return get_extent(self)[1]

    def stride(self, axis: int | None = None) -> Any:
        strides = tuple(stride // self.itemsize for stride in self.strides)
        return strides if axis is None else strides[axis]

    def element_size(self) -> int:
        return self.itemsize

    def clone(self) -> "TensorView":
        return self.copy()

    def copy_(self, source: NDArray[Any]) -> None:
        self[...] = source

    def zero_(self) -> None:
        self[...] = 0


def adapt(argument: Any) -> Any:
    """What Triton takes in place of a numpy value."""
    if isinstance(argument, np.ndarray):
        if argument.dtype.hasobject or not argument.dtype.isnative:
            raise TypeError(f"an array has the dtype {argument.dtype}, which no kernel reads")
        return argument.view(TensorView)
    if isinstance(argument, np.generic):
        return argument.item()
    return tuple(map(adapt, argument)) if type(argument) is tuple else argument


def find_memory(tensor: Any) -> NDArray[Any]:
    """All the memory that a tensor or an array is a view of."""
    while not hasattr(tensor, "untyped_storage") and not isinstance(tensor, np.ndarray):
        # As for triton.reinterpret.
        if not hasattr(tensor, "base"):
            raise TypeError(f"a {type(tensor).__name__} is neither a tensor nor a numpy array")
        tensor = tensor.base
    if isinstance(tensor, np.ndarray):
        is_writeable = tensor.flags.writeable
        while isinstance(tensor.base, np.ndarray):
            tensor = tensor.base
        if not is_writeable or not tensor.flags.writeable:
            raise LaunchError("a kernel may write to its arrays; pass a copy of a read-only one")
        return np.asarray(tensor)
    if tensor.device.type != "cpu":
        raise LaunchError(f"the simulator takes tensors on the CPU, not on {tensor.device}")
    storage = tensor.untyped_storage()
    memory = (ctypes.c_uint8 * storage.nbytes()).from_address(storage.data_ptr())
    # Keeps the tensor's memory alive for as long as the array.
    vars(memory)["storage"] = storage
    return np.frombuffer(memory, np.uint8)
