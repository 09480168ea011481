"""Writes two matrices as the lanes hold them, numpy's product and launch.json."""

import json
from pathlib import Path

import numpy as np

rows, columns = np.random.default_rng(0).integers(-128, 128, (2, 16, 192))
# A step has 32 bytes of each row and column. Lane 16 * g + r gets the g-th eight of number r.
pieces = np.stack([rows, columns]).reshape(2, 16, 6, 4, 8)
np.save("steps.npy", pieces.transpose(3, 1, 2, 0, 4).astype(np.int8, order="C"))
# Lane 16 * g + c gets rows 4 * g to 4 * g + 3 of column c.
product = (rows @ columns.T).reshape(4, 4, 16).transpose(0, 2, 1).astype(np.int32, order="C")
np.save("expected.npy", product)
np.save("out.npy", np.zeros_like(product))
arguments = [{"buffer": "steps.npy"}, {"buffer": "out.npy", "expect": "expected.npy"}]
launch = {"kernel": "product", "grid": [1], "block": [64], "args": arguments}
Path("launch.json").write_text(json.dumps(launch, indent=2) + "\n")
