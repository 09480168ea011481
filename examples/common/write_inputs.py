"""Writes the inputs of saxpy, numpy's result and launch.json into the current folder."""

import argparse
import json
from pathlib import Path

import numpy as np

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--nulls", type=int, default=0, help="null pointers to pass at the end")
nulls = parser.parse_args().nulls

# Small integers make the result exact, whether or not the multiply and the add are fused.
x, y = np.random.default_rng(0).integers(-1000, 1000, (2, 256)).astype(np.float32)
a = 2.5
for name, array in {"x": x, "y": y, "expected": a * x + y}.items():
    np.save(f"{name}.npy", array)
arguments = [{"buffer": "x.npy"}, {"buffer": "y.npy", "expect": "expected.npy"}, {"f32": a}]
arguments += [{"null": True}] * nulls
launch = {"kernel": "saxpy", "grid": [4], "block": [64], "args": arguments}
Path("launch.json").write_text(json.dumps(launch, indent=2) + "\n")
