"""Runs the kernel `ids` of the code object on standard input, on a grid in three dimensions."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

GRID, BLOCK, TAG = (2, 4, 2), (8, 4, 2), 0x1234_0000_0007

# A row for each thread: its six ids, the workgroup's width, and the two words of TAG.
ids = np.indices((*GRID[::-1], *BLOCK[::-1])).reshape(6, -1)[::-1].T
words = np.tile([BLOCK[0] | BLOCK[1] << 16, (TAG & 0xFFFF_FFFF) + (TAG >> 32)], (len(ids), 1))
expected = np.hstack([ids, words]).astype(np.uint32)

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    np.save(folder / "out.npy", np.full_like(expected, 99))
    np.save(folder / "expected.npy", expected)
    arguments = [{"i32": 5}, {"i64": TAG}, {"buffer": "out.npy", "expect": "expected.npy"}]
    launch = folder / "launch.json"
    launch.write_text(
        json.dumps({"kernel": "ids", "grid": GRID, "block": BLOCK, "args": arguments})
    )
    sys.exit(subprocess.call(["gcn-run", "-", launch]))
