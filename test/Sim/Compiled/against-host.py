# RUN: %python %s 0 2
"""llc's code for random programs computes what the host does.

Usage: against-host.py FIRST_SEED END_SEED
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import LLC_HAZARDS, Target, call, compile_ir, run
from random_ir import SLOT_BYTES, THREADS, Generator, make_input

TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1100:64", "gfx1201", "gfx1201:64", "gfx1250"]
# x86's own conversions to bf16 flush denormals.
LLI = ["lli", "-O0", "-mattr=-avx512bf16,-avxneconvert"]

for seed in range(int(sys.argv[1]), int(sys.argv[2])):
    for index, target in enumerate(map(Target.parse, TARGETS)):
        program = Generator(seed * len(TARGETS) + index, statements=30)
        data = make_input(seed)
        with tempfile.TemporaryDirectory() as folder:
            host = Path(folder, "host.ll")
            host.write_text(program.host_program())
            want = np.frombuffer(call(*LLI, host, stdin=data), "u1")
        arrays = [np.frombuffer(data, "u1"), np.zeros_like(want)]
        got = run(compile_ir(program.kernel(), target), arrays, THREADS, LLC_HAZARDS)[1]
        assert want.any()
        for byte in np.flatnonzero(got != want)[:1]:
            slot, thread = divmod(byte // SLOT_BYTES, THREADS)
            sys.exit(f"seed {seed} on {target}: result {slot} of thread {thread} differs")
