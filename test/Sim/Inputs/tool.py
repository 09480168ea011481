"""Runs gcn-run on a kernel that copies 32 words, with files that a test has changed."""

from __future__ import annotations

import io
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from assembly import build
from harness import Array, Target

COPY = "global_load_dword v2, v1, s[4:5]\nwait_all\nglobal_store_dword v1, v2, s[6:7]"
TARGET = Target.parse("gfx1100")
OBJECT = build(COPY, TARGET)
VALUES = np.arange(32, dtype="f4").reshape(4, 8)
INPUT = {"buffer": "in.npy"}
OUTPUT = {"buffer": "out.npy", "expect": "want.npy"}


def npy(array: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def expect(
    status: int, text: str, files: dict[str, bytes] | None = None, flag: str = "", **launch: Any
) -> None:
    """Checks the exit status and a part of the message. Keywords replace entries of the launch."""
    launch = {"kernel": "test", "grid": [1], "block": [32], "args": [INPUT, OUTPUT]} | launch
    contents = {"object": OBJECT, "launch.json": json.dumps(launch).encode()}
    contents |= {"in.npy": npy(VALUES), "out.npy": npy(0 * VALUES), "want.npy": npy(VALUES)}
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (contents | (files or {})).items():
            Path(folder, name).write_bytes(data)
        command = ["gcn-run", "object", "launch.json", *flag.split()]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == status and text in done.stderr, done
    assert bool(done.stderr) == bool(status), done
