"""Builds libGCN and the host runtime with CMake, and puts them into the Python package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


def read_version() -> str:
    (version,) = re.findall(r"mlir-gcn VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    return str(version)


class BuildLibrary(build_ext):  # type: ignore[misc]
    def run(self) -> None:
        folder = ROOT / "build-wheel"
        options = ["-DGCN_BUILD_TESTS=OFF", *(["-GNinja"] if shutil.which("ninja") else [])]
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count() or 1))
        for arguments in (
            ["-S", ROOT, "-B", folder, *options],
            ["--build", folder, "--target", "GCN", "gcn_runtime", "--parallel", jobs],
            ["--install", folder, "--component", "library", "--prefix", folder / "out", "--strip"],
        ):
            subprocess.run(["cmake", *map(str, arguments)], check=True)
        package = Path(self.build_lib) / "mlir_gcn"
        package.mkdir(parents=True, exist_ok=True)
        for name in ("libGCN.so", "libgcn_runtime.so"):
            shutil.copy(folder / "out/lib" / name, package)


setup(
    version=read_version(),
    ext_modules=[Extension("mlir_gcn.libGCN", sources=[])],
    cmdclass={"build_ext": BuildLibrary},
    options={
        # scripts/build owns the folder `build`.
        "build": {"build_base": "build-python"},
        # The library does not link Python, so one wheel serves every version.
        "bdist_wheel": {"py_limited_api": "cp310"},
    },
)
