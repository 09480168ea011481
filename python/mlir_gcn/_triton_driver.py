"""A driver for Triton whose GPU is the simulator."""

import ctypes
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from ._compiler import Option
from ._errors import Error, KernelFault, LaunchError
from ._simulator import Argument, run
from ._triton_arrays import adapt, find_memory

# Triton keeps kernels and limits by the number of their device.
_device_numbers = itertools.count(1)
_FLOATS = {"fp16": np.float16, "fp32": np.float32, "f32": np.float32, "fp64": np.float64}


def _pack(kind: str, value: Any) -> bytes:
    if kind == "bf16":
        return np.array(value, np.float32).tobytes()[2:]
    if kind in _FLOATS:
        return np.array(value, _FLOATS[kind]).tobytes()
    size = max(int(kind[1:]) // 8, 1)
    return (int(value) % (1 << 8 * size)).to_bytes(size, "little")


def _flatten(kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
    """The parameters that an argument becomes."""
    if isinstance(kind, tuple):
        for pair in zip(kind, value, strict=True):
            yield from _flatten(*pair)
    elif kind.startswith("tensordesc"):
        # The kernel takes the shape and the strides twice.
        yield "*", value.base
        yield from (("i64", number) for number in (*value.shape, *value.strides))
        yield "i1", value.padding == "nan"
        yield from (("i32", number) for number in value.shape)
        yield from (("i64", number) for number in value.strides)
    elif kind != "constexpr":
        yield kind, value


class Launcher:
    """Runs one compiled kernel."""

    def __init__(self, driver: "SimulatorDriver", source: Any, metadata: Any) -> None:
        self._driver, self._metadata = driver, metadata
        self._kinds = list(source.signature.values())

    def __call__(self, *given: Any) -> None:
        grid, (_, code, _, details, on_enter, on_exit) = given[:3], given[3:9]
        if any(getattr(self._metadata, "tensordesc_meta", None) or ()):
            raise LaunchError("the simulator lacks the tensor copies of this descriptor")
        arguments: list[Argument] = []
        memory = list(self._driver.shared)
        for pair in zip(self._kinds, map(adapt, given[9:]), strict=True):
            for kind, value in _flatten(*pair):
                if not kind.startswith("*"):
                    arguments.append(_pack(kind, value))
                elif value is None or isinstance(value, int):
                    arguments.append(ctypes.c_void_p(value))
                else:
                    arguments.append(ctypes.c_void_p(value.data_ptr()))
                    memory.append(find_memory(value))
        if on_enter:
            on_enter(details)
        if all(grid):
            self._run(code, grid, arguments, memory)
        if on_exit:
            on_exit(details)

    def _run(
        self,
        code: bytes,
        grid: Sequence[int],
        arguments: list[Argument],
        memory: list[NDArray[Any]],
    ) -> None:
        metadata = self._metadata
        try:
            # The last two arguments are for scratch memory, which no kernel for AMD's GPUs has.
            self._driver.cycles += run(
                code,
                metadata.name,
                *(*arguments, None, None),
                grid=grid,
                block=metadata.num_warps * metadata.warp_size,
                dynamic_lds=metadata.shared,
                host_memory=memory,
                **self._driver.options,  # type: ignore[arg-type]
            ).cycles
        except (KernelFault, LaunchError) as error:
            raise type(error)(f"in kernel '{metadata.name}': {error}", error.diagnostics) from None


class SimulatorDriver(DriverBase):  # type: ignore[misc]
    """What mlir_gcn.triton.simulate() returns."""

    def __init__(self, chip: str, options: dict[str, Option]) -> None:
        super().__init__()
        self.chip, self.options = chip, options
        self.cycles = 0
        """The modelled cycles of all launches so far."""
        self.shared: list[NDArray[Any]] = []
        self.utils = self
        self._device = next(_device_numbers)
        self._is_cdna = chip.startswith("gfx9")

    def share(self, *tensors: Any) -> None:
        """Lets every kernel reach these tensors, for one that loads pointers from a table."""
        self.shared += map(find_memory, tensors)

    def count_cycles(self, call: Callable[[], object]) -> int:
        """The modelled cycles of the kernels that `call` launches."""
        before = self.cycles
        call()
        return self.cycles - before

    # The rest is what Triton asks of a driver.

    @classmethod
    def is_active(cls) -> bool:
        return True

    def map_python_to_cpp_type(self, kind: str) -> str:
        return str(ty_to_cpp(kind))

    def get_current_target(self) -> GPUTarget:
        return GPUTarget("hip", self.chip, 64 if self._is_cdna else 32)

    def get_current_device(self) -> int:
        return self._device

    def get_current_stream(self, device: int) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_benchmarker(self) -> Callable[..., list[float]]:
        def benchmark(call: Callable[[], object], quantiles: Sequence[float]) -> list[float]:
            return [float(self.count_cycles(call))] * len(quantiles)

        return benchmark

    def get_device_interface(self) -> Any:
        raise Error("the simulator has no clock to time a kernel by; use the driver's count_cycles")

    def launcher_cls(self, source: Any, metadata: Any) -> Launcher:
        self._report = metadata.gcn_report
        return Launcher(self, source, metadata)

    def get_device_properties(self, device: object = None) -> dict[str, Any]:
        """Of a chip with one compute unit, which is what the cycle model has."""
        kilobytes = {"gfx950": 160, "gfx1250": 320}.get(self.chip, 64)
        return {
            "arch": self.chip,
            "warpSize": self.get_current_target().warp_size,
            "max_shared_mem": 1024 * kilobytes,
            "max_num_regs": 65536,
            "max_threads_per_sm": 2048,
            "multiprocessor_count": 1,
        }

    def load_binary(self, name: str, code: bytes, *_: object) -> tuple[Any, ...]:
        """The module, the function, its registers and spills, and the most threads."""
        # Triton has just asked for the kernel's launcher.
        (own,) = (one for one in self._report["functions"] if one["name"] == name)
        return code, code, own.get("vgprs", 0), own.get("spilled_vgprs", 0), 1024

    def set_printf_fifo_size(self, size: int) -> None:
        """The simulator loses no output."""
