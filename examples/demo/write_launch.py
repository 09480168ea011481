"""Writes the inputs of matmul.mlir, numpy's product and a launch file into a folder."""

import json
import sys
from pathlib import Path

import numpy as np

SIZE = 64
TILE = 16


def write_launch(folder: Path) -> None:
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIZE, SIZE)).astype(np.float32)
    product = a.astype(np.float64) @ b.astype(np.float64)
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in {"a": a, "b": b, "c": np.zeros_like(a), "expected": product}.items():
        np.save(folder / f"{name}.npy", array.astype(np.float32))
    launch = {
        "kernel": "matmul",
        "grid": [SIZE // TILE, SIZE // TILE, 1],
        "block": [TILE, TILE, 1],
        "args": [
            {"buffer": "a.npy"},
            {"buffer": "b.npy"},
            {"buffer": "c.npy", "expect": "expected.npy", "atol": 1e-5},
        ],
    }
    (folder / "launch.json").write_text(json.dumps(launch, indent=2) + "\n")


if __name__ == "__main__":
    write_launch(Path(sys.argv[1]))
