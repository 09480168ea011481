#!/usr/bin/env python3
"""Times Triton's stages from LLVM IR to the object, with and without the plug-in.

Needs Triton 3.6 and the mlir_gcn package. CORPUS holds files such as `softmax/gfx942.ll`.
"""

from __future__ import annotations

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

from mlir_gcn.triton import GCNBackend
from triton._C.libtriton import llvm
from triton.backends.amd.compiler import HIPBackend
from triton.backends.compiler import GPUTarget, Language


def time_stages(kind: Any, chip: str, ir: str) -> float:
    backend = kind(GPUTarget("hip", chip, 64 if chip.startswith("gfx9") else 32))
    stages: dict[str, Any] = {}
    backend.add_stages(stages, backend.parse_options({}), Language.TRITON)
    metadata: dict[str, Any] = {}
    start = time.process_time()
    stages["hsaco"](stages["amdgcn"](ir, metadata), metadata)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the fastest of")
    args = parser.parse_args()
    llvm.init_targets()
    ratios = []
    for path in sorted(args.corpus.glob("*/gfx*.ll")):
        ir = path.read_text()
        rounds = [
            [time_stages(kind, path.stem, ir) for kind in (GCNBackend, HIPBackend)]
            for _ in range(args.repeat)
        ]
        ours, stock = map(min, zip(*rounds, strict=True))
        ratios.append(ours / stock)
        print(f"{path.parent.name:24} {path.stem:8} {1000 * ours:7.1f} ms {ratios[-1]:5.2f}")
    if not ratios:
        parser.error("the corpus has no kernel")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
