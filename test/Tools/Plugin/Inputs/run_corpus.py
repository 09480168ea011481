"""Usage: run_corpus.py BUILD CORPUS

Compiles each CORPUS/NAME/kernel.mlir with stock mlir-opt by both routes, and runs the objects on
the launch.json beside it.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

CHIPS = ["gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
ROUTES = ["gcn-compile{{chip={}}}", "gcn-attach-target{{chip={}}},gpu-module-to-binary"]
EXTRACT = Path(__file__).resolve().parents[4] / "examples/common/extract_object.py"


def call(*command, given=None):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def check(kernel):
    """Whether each object of the kernel is right."""
    launch = kernel.with_name("launch.json")
    chips = json.loads(launch.read_text()).get("targets", CHIPS)
    results = []
    for route in ROUTES:
        pipeline = f"builtin.module({route.format(','.join(chips))})"
        binary = call(mlir_opt, *load_plugin, f"--pass-pipeline={pipeline}", kernel)
        for index, chip in enumerate(chips):
            code = call(sys.executable, EXTRACT, str(index), given=binary)
            run = subprocess.run([build / "bin/gcn-run", "-", launch], input=code)
            results.append(run.returncode == 0 and f"amdhsa--{chip}".encode() in code)
            if not results[-1]:
                print(f"FAIL {kernel} on {chip} by {pipeline}")
    return results


build, corpus = map(Path, sys.argv[1:])
mlir_opt = Path(call("llvm-config-22", "--bindir").decode().strip(), "mlir-opt")
load_plugin = [f"--load-{kind}-plugin={build}/lib/GCNPlugin.so" for kind in ("dialect", "pass")]
kernels = sorted(corpus.glob("*/kernel.mlir"))
with ThreadPoolExecutor(cpu_count()) as pool:
    results = sum(pool.map(check, kernels), [])
print(f"{len(kernels)} kernels by {len(ROUTES)} routes: {sum(results)} of {len(results)} are right")
sys.exit(not results or not all(results))
