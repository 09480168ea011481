"""Has Triton 3.6 compile its kernels through this backend, and run them in its simulator."""

import dataclasses
import functools
import hashlib
import re
from pathlib import Path
from typing import Any, ClassVar

import triton
from triton.backends import backends
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import BaseBackend
from triton.runtime.jit import KernelInterface

from . import _library
from ._compiler import Option, compile, list_settings
from ._errors import Error
from ._triton_arrays import TensorView, adapt
from ._triton_driver import SimulatorDriver

__all__ = ["GCNBackend", "SimulatorDriver", "disable", "enable", "simulate"]

# Triton chooses these for each kernel.
_RESERVED = {"mcpu", "emit", "stop_at", "start_at", "fp_contract", "name"}
_RUN_OPTIONS = {"max_steps", "stack_bytes", "ignore_races", "ignore_hazards"}


@functools.cache
def _hash_library() -> bytes:
    return hashlib.sha256(_library.PATH.read_bytes()).digest()


def _hash_options(options: dict[str, Option]) -> str:
    digest = hashlib.sha256(_hash_library() + Path(__file__).read_bytes())
    for name, value in list_settings(options):
        digest.update(repr((name, value)).encode())
        if name in ("patterns", "load-pass-plugin"):
            # The name of the file may follow a stage.
            for path in map(Path, (value, value.partition(":")[2])):
                if path.is_file():
                    digest.update(path.read_bytes())
    return digest.hexdigest()


def _await_reads_at_barriers(ir: str) -> str:
    """Triton's ping-pong loops for gfx9 pass a barrier while they still read LDS.

    The other half of the waves then overwrites it, and nothing keeps LDS accesses of different
    waves in order. So each barrier without a fence or a wait gets `s_waitcnt lgkmcnt(0)`.
    """
    lines = ir.splitlines()
    for at, line in enumerate(lines[1:], 1):
        if "call void @llvm.amdgcn.s.barrier()" in line and not re.search(
            r"^\s*fence |@llvm\.amdgcn\.s\.waitcnt", lines[at - 1].rpartition("\n")[2]
        ):
            lines[at] = f"  call void @llvm.amdgcn.s.waitcnt(i32 {0xC07F})\n{line}"
    return "\n".join(lines)


class GCNBackend(HIPBackend):  # type: ignore[misc]
    """Triton's own backend up to LLVM IR, and this one from there on."""

    gcn_options: ClassVar[dict[str, Option]] = {}

    def hash(self) -> str:
        return f"{super().hash()}-mlir-gcn-{_hash_options(self.gcn_options)}"

    @staticmethod
    def get_tensor_specialization(tensor: Any, **flags: Any) -> str:
        # Triton's own needs torch, even for another kind of array.
        if not isinstance(tensor, TensorView):
            return str(HIPBackend.get_tensor_specialization(tensor, **flags))
        fits_buffer = triton.knobs.amd.use_buffer_ops and tensor.ptr_range() < 2**31
        return str(BaseBackend.get_tensor_specialization(tensor, **flags)) + "S" * fits_buffer

    def add_stages(self, stages: dict[str, Any], options: Any, language: Any) -> None:
        def make_amdgcn(ir: str, metadata: dict[str, Any], options: Any) -> str:
            if options.arch.startswith("gfx9"):
                ir = _await_reads_at_barriers(ir)
            code = compile(ir, name="triton.ll", emit="asm", **self._get_settings(options))
            report = metadata["gcn_report"] = code.report
            (metadata["name"],) = (f["name"] for f in report["functions"] if f["kernel"])
            if triton.knobs.amd.dump_amdgcn:
                print(code.text)
            return code.text

        def make_hsaco(text: str, metadata: dict[str, Any], options: Any) -> bytes:
            features = self._get_settings(options)["mattr"]
            return compile(
                text, name="triton.s", mcpu=options.arch, mattr=features, summary=False
            ).output

        # Triton's stages call these two. Replacing the stages would undo a user's inspection hook.
        self.make_amdgcn, self.make_hsaco = make_amdgcn, make_hsaco
        super().add_stages(stages, options, language)

    def _get_settings(self, options: Any) -> dict[str, Option]:
        features = ["-real-true16"] if "gfx11" in options.arch else []
        if triton.knobs.compilation.enable_asan:
            features.append("+xnack")
        features += (value for _, value in list_settings({"mattr": self.gcn_options.get("mattr")}))
        return self.gcn_options | {
            "mcpu": options.arch,
            "mattr": features,
            "fp_contract": "fast" if options.enable_fp_fusion else "on",
        }


def _install(compiler: type) -> None:
    backends["amd"] = dataclasses.replace(backends["amd"], compiler=compiler)


def enable(**options: Option) -> None:
    """From now on Triton compiles through this backend, with these options of compile().

    Call it before a kernel's first launch: Triton keeps what it has launched in memory.
    """
    if not triton.__version__.startswith("3.6."):
        raise Error(f"this needs Triton 3.6, not {triton.__version__}")
    if reserved := sorted(_RESERVED & options.keys()):
        raise ValueError(f"Triton chooses these itself: {', '.join(reserved)}")
    _library.load()
    _install(type("GCNBackend", (GCNBackend,), {"gcn_options": options}))


_bind_grid = KernelInterface.__getitem__


def _bind_grid_for_numpy(kernel: Any, grid: Any) -> Any:
    launch = _bind_grid(kernel, grid)
    return lambda *values, **named: launch(
        *map(adapt, values), **{name: adapt(value) for name, value in named.items()}
    )


def simulate(chip: str, **options: Option) -> SimulatorDriver:
    """From now on `kernel[grid](...)` compiles for `chip` and runs in the simulator.

    Kernels take CPU tensors and numpy arrays. `options` are those of compile() and of run().
    """
    for_run = {name: options.pop(name) for name in _RUN_OPTIONS & options.keys()}
    enable(**options)
    driver = SimulatorDriver(chip, for_run)
    triton.runtime.driver.set_active(driver)
    KernelInterface.__getitem__ = _bind_grid_for_numpy
    return driver


def disable() -> None:
    """Goes back to Triton's own backend and driver."""
    _install(HIPBackend)
    if KernelInterface.__getitem__ is _bind_grid_for_numpy:
        KernelInterface.__getitem__ = _bind_grid
        triton.runtime.driver.set_active(None)
