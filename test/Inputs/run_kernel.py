"""Runs a kernel of the code object on standard input, and prints its second buffer.

The kernel takes two buffers of 32 words. The first counts up from 100, and the second from 900.
"""

import argparse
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


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kernel", nargs="?", default="test")
parser.add_argument("--threads", type=int, default=32)
parser.add_argument("--groups", type=int, default=1)
options = parser.parse_args()

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    write_array(folder / "in.npy", range(100, 132))
    write_array(folder / "out.npy", range(900, 932))
    arguments = [{"buffer": "in.npy"}, {"buffer": "out.npy", "check": False}]
    launch = folder / "launch.json"
    shape = {"grid": [options.groups], "block": [options.threads]}
    launch.write_text(json.dumps({"kernel": options.kernel, **shape, "args": arguments}))
    if status := subprocess.call(["gcn-run", "-", launch, f"--save={folder}"]):
        sys.exit(status)
    print("out:", *WORDS.unpack((folder / "arg1.npy").read_bytes()[-WORDS.size :]))
