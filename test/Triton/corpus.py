"""Each kernel of Inputs/kernels.py, from its Python source to the expected output."""

# RUN: env TRITON_CACHE_DIR=cache %installed %triton-python %s gfx942 gfx1100

import argparse
import importlib
import subprocess
import sys
import zlib
from pathlib import Path

import mlir_gcn.triton
import numpy as np
from triton.backends.amd.compiler import HIPBackend

sys.path.append(str(Path(__file__).with_name("Inputs")))
import harness  # noqa: E402

parser = argparse.ArgumentParser()
parser.add_argument("chips", nargs="+")
parser.add_argument("--kernels", default="kernels")
parser.add_argument("--native", action="store_true")
args = parser.parse_args()
kernels = importlib.import_module(args.kernels)

mlir_gcn.triton.enable(**({"isel": "native", "regalloc": "native"} if args.native else {}))
# So that no object can come from Triton's own code generator.
del HIPBackend.make_amdgcn, HIPBackend.make_hsaco

results = []
for name, make in vars(kernels).items():
    if not name.startswith("case_"):
        continue
    launch = make(np.random.default_rng(zlib.crc32(name.encode())))
    for chip in sorted(set(args.chips) - set(launch.skip)):
        compiled, signature = harness.compile_launch(launch, chip)
        path = harness.write_launch(launch, compiled, signature, Path())
        run = subprocess.run(["gcn-run", "-", path], input=compiled.asm["hsaco"])
        results.append(run.returncode == 0)
        print("PASS" if results[-1] else "FAIL", name, chip, flush=True)
print(f"{sum(results)} of {len(results)} are right")
sys.exit(not results or not all(results))
