"""LLVM takes over a process's signals when it first writes a file safely. A compile must not."""

# RUN: %installed %python %s $EXAMPLES

import re
import sys
from pathlib import Path

import mlir_gcn


def read_caught_signals():
    """Without those from 32 on, which the C library takes for its threads."""
    mask = re.search(r"SigCgt:\s*(\w+)", Path("/proc/self/status").read_text())[1]
    return [signal for signal in range(1, 32) if int(mask, 16) >> (signal - 1) & 1]


before = read_caught_signals()
examples = Path(sys.argv[1])
kernel, patterns = examples / "08-hand-written/saxpy.mlir", examples / "09-patterns/fuse.pdll"
mlir_gcn.compile(kernel, mcpu="gfx942", patterns=patterns)
assert read_caught_signals() == before, read_caught_signals()
