"""Writes the inputs of product.ll, numpy's results and product.json into the current folder."""

import json
from pathlib import Path

import numpy as np

TRIPS = 8

# By trip, by a lane's quarter of the wave, by its row or column, and by element.
a, b = np.random.default_rng(0).uniform(-1, 1, (2, TRIPS, 4, 16, 4)).astype(np.float32)
product = np.einsum("tqie,tqje->ij", a.astype(np.float64), b)
arrays = {
    "a": a,
    "b": b,
    "c": np.zeros((4, 16, 4)),
    "c.expected": product.reshape(4, 4, 16).transpose(0, 2, 1),
    "sums": np.zeros((4, 16)),
    "sums.expected": np.exp2(a.astype(np.float64)).sum(axis=(0, 3)),
}
for name, array in arrays.items():
    np.save(f"{name}.npy", np.ascontiguousarray(array, np.float32))
arguments = [
    {"buffer": "a.npy"},
    {"buffer": "b.npy"},
    {"buffer": "c.npy", "expect": "c.expected.npy", "atol": 1e-4},
    {"buffer": "sums.npy", "expect": "sums.expected.npy", "atol": 1e-4},
    {"i32": TRIPS},
]
launch = {"kernel": "product", "grid": [1], "block": [64], "args": arguments}
Path("product.json").write_text(json.dumps(launch, indent=2) + "\n")
