"""Runs the kernel `test` of the code object on standard input, and prints its second buffer.

The kernel takes two buffers of 32 words and runs 32 threads. The first buffer counts up from 100.
"""

import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

WORDS = struct.Struct("<32I")


def write_array(path: Path, words: range) -> None:
    header = b"{'descr': '<u4', 'fortran_order': False, 'shape': (32,)}\n"
    path.write_bytes(
        b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + WORDS.pack(*words)
    )


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    write_array(folder / "in.npy", range(100, 132))
    write_array(folder / "out.npy", range(900, 932))
    arguments = [{"buffer": "in.npy"}, {"buffer": "out.npy", "check": False}]
    launch = folder / "launch.json"
    launch.write_text(json.dumps({"kernel": "test", "grid": [1], "block": [32], "args": arguments}))
    if status := subprocess.call(["gcn-run", "-", launch, f"--save={folder}"]):
        sys.exit(status)
    print("out:", *WORDS.unpack((folder / "arg1.npy").read_bytes()[-WORDS.size :]))
