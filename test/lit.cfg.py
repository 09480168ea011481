import os
import sys

import lit.formats

config.name = "mlir-gcn"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".mir", ".mlir", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.gcn_source_dir, "test")
config.test_exec_root = os.path.join(config.gcn_build_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.gcn_build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
inputs = os.path.join(config.test_source_root, "Inputs")
config.substitutions += [
    ("%plugin", os.path.join(config.gcn_build_dir, "lib", "GCNPlugin.so")),
    ("%runtime", os.path.join(config.gcn_build_dir, "lib", "libgcn_runtime.so")),
    ("%runner-utils", os.path.join(config.llvm_tools_dir, "..", "lib", "libmlir_runner_utils.so")),
    ("%root", config.gcn_source_dir),
    ("%bin", os.path.join(config.gcn_build_dir, "bin")),
    ("%examples", os.path.join(config.gcn_source_dir, "examples")),
    ("%python", sys.executable),
    ("%llvm-route", "--isel=llvm --regalloc=llvm"),
    ("%run-kernel", f"{sys.executable} {inputs}/run_kernel.py"),
    ("%installed", f"{sys.executable} {inputs}/with_install.py {config.gcn_build_dir}"),
    ("%round-trip", f"{sys.executable} {inputs}/round_trip.py"),
]

# scripts/test-triton passes a Python that has Triton.
if triton_python := lit_config.params.get("triton"):
    config.available_features.add("triton")
    config.substitutions.append(("%triton-python", triton_python))
