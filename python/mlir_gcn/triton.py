"""Has Triton 3.6 compile its kernels for AMD GPUs through this backend."""

import dataclasses
import functools
import hashlib
from pathlib import Path
from typing import Any, ClassVar

import triton
from triton.backends import backends
from triton.backends.amd.compiler import HIPBackend

from . import _library
from ._compiler import Option, compile, list_settings
from ._errors import Error

__all__ = ["GCNBackend", "disable", "enable"]

# Triton chooses these for each kernel.
_RESERVED = {"mcpu", "emit", "stop_at", "start_at", "fp_contract", "name"}


@functools.cache
def _hash_library() -> bytes:
    return hashlib.sha256(_library.PATH.read_bytes()).digest()


def _hash_options(options: dict[str, Option]) -> str:
    digest = hashlib.sha256(_hash_library())
    for name, value in list_settings(options):
        digest.update(repr((name, value)).encode())
        if name in ("patterns", "load-pass-plugin"):
            # The name of the file may follow a stage.
            for path in map(Path, (value, value.partition(":")[2])):
                if path.is_file():
                    digest.update(path.read_bytes())
    return digest.hexdigest()


def _get_routes(report: dict[str, Any]) -> list[dict[str, str]]:
    """Who selected and allocated each function, and why where that was LLVM."""
    keys = ("name", "isel", "isel_reason", "regalloc", "regalloc_reason")
    return [{key: one[key] for key in keys if key in one} for one in report["functions"]]


class GCNBackend(HIPBackend):  # type: ignore[misc]
    """Triton's own backend up to LLVM IR, and this one from there on."""

    gcn_options: ClassVar[dict[str, Option]] = {}

    def hash(self) -> str:
        return f"{super().hash()}-mlir-gcn-{_hash_options(self.gcn_options)}"

    def add_stages(self, stages: dict[str, Any], options: Any, language: Any) -> None:
        objects: dict[str, bytes] = {}

        def make_amdgcn(ir: str, metadata: dict[str, Any], options: Any) -> str:
            settings = self._get_settings(options)
            final = compile(ir, name="triton.ll", stop_at="final", **settings)
            (metadata["name"],) = (f["name"] for f in final.report["functions"] if f["kernel"])
            metadata["gcn_routes"] = _get_routes(final.report)
            text = compile(final, emit="asm", O=settings.get("O")).text
            objects[text] = compile(final, O=settings.get("O")).output
            if triton.knobs.amd.dump_amdgcn:
                print(text)
            return text

        def make_hsaco(text: str, metadata: dict[str, Any], options: Any) -> bytes:
            # Assembly that the user has overridden goes to Triton's assembler.
            return objects.get(text) or bytes(HIPBackend.make_hsaco(text, metadata, options))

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


def disable() -> None:
    """Goes back to Triton's own backend."""
    _install(HIPBackend)
