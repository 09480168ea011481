#!/usr/bin/env python3
"""Measures how many instructions a second gcn-run simulates.

An instruction counts once for each wave that executes it. Times are the processor time of the whole
process, start-up included, and the best of three runs. llc compiles the kernels. The last column is
the time over that of runs made in between: with --ignore-races, or by the gcn-run of --baseline.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
THREADS = 256

# Each turn of the loop makes %next from %x.
LOOP = """
@lds = internal addrspace(3) global [256 x i32] poison
define amdgpu_kernel void @loop(ptr addrspace(1) %data, i32 %turns) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %global = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %local = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  br label %body
body:
  %turn = phi i32 [0, %entry], [%following, %body]
  %x = phi i32 [%id, %entry], [%next, %body]
{body}
  %following = add i32 %turn, 1
  %done = icmp eq i32 %following, %turns
  br i1 %done, label %exit, label %body
exit:
  %last = getelementptr i32, ptr addrspace(1) %global, i32 256
  store i32 %next, ptr addrspace(1) %last
  ret void
}}
"""
BARRIER = """
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire"""
BODIES = {
    "integer": """
  %product = mul i32 %x, 1664525
  %high = lshr i32 %product, 13
  %next = xor i32 %product, %high""",
    "float": """
  %float = uitofp i32 %x to float
  %scaled = call float @llvm.fma.f32(float %float, float 3.0, float 1.0)
  %root = call float @llvm.sqrt.f32(float %scaled)
  %next = bitcast float %root to i32""",
    "memory": """
  store volatile i32 %x, ptr addrspace(1) %global
  %loaded = load volatile i32, ptr addrspace(1) %global
  store volatile i32 %loaded, ptr addrspace(3) %local
  %next = load volatile i32, ptr addrspace(3) %local""",
    "barrier": f"""
  store i32 %x, ptr addrspace(3) %local
  {BARRIER}
  %row = mul i32 %id, 17
  %other = and i32 %row, 255
  %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %other
  %loaded = load i32, ptr addrspace(3) %theirs
  %next = add i32 %loaded, %turn
  {BARRIER}""",
    "atomic": """
  %next = add i32 %x, 2654435769
  %hash = mul i32 %next, 40503001
  %index = lshr i32 %hash, 24
  %bin = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %old = atomicrmw add ptr addrspace(1) %bin, i32 1 syncscope("agent") monotonic""",
}


def call(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_loops(folder: Path) -> Iterator[tuple[str, Path, Path]]:
    """The name, the LLVM IR and the launch file of each kernel."""
    np.save(folder / "data.npy", np.zeros(2 * THREADS, np.uint32))
    arguments = [{"buffer": "data.npy", "check": False}, {"i32": 20_000}]
    launch = folder / "launch.json"
    launch.write_text(
        json.dumps({"kernel": "loop", "grid": [1], "block": [THREADS], "args": arguments})
    )
    for name, body in BODIES.items():
        source = folder / f"{name}.ll"
        source.write_text(LOOP.format(body=body))
        yield name, source, launch


def find_kernels(corpus: Path, target: str) -> Iterator[tuple[str, Path, Path]]:
    for source in sorted(corpus.rglob(f"{target}.ll")):
        launch = source.with_name(f"{target}.launch.json")
        yield (
            source.parent.name,
            source,
            launch if launch.exists() else source.with_name("launch.json"),
        )


def time_call(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def count_instructions(*command: str | Path) -> int | None:
    """Nothing unless the outputs are right. llc's code has races and hazards, and still counts."""
    done = subprocess.run([*command, "--stats=-"], capture_output=True, text=True, check=False)
    if not done.stdout or re.search(r"gcn-run: (?!fault: (race|hazard))", done.stderr):
        return None
    return int(json.loads(done.stdout)["instructions"])


def measure(
    runner: Path, baseline: Sequence[str | Path], code: Path, launch: Path
) -> tuple[int, float, float] | None:
    """Instructions, seconds, and the baseline's seconds. Nothing if a run does not pass."""
    instructions = count_instructions(runner, code, launch)
    if instructions is None or count_instructions(*baseline, code, launch) is None:
        return None
    times, baseline_times = [], []
    for _ in range(3):
        times.append(time_call(runner, code, launch))
        baseline_times.append(time_call(*baseline, code, launch))
    return instructions, min(times), min(baseline_times)


def report(target: str, name: str, instructions: int, seconds: float, baseline: float) -> None:
    rate = instructions / seconds / 1e6
    print(
        f"{target:8} {name:24} {instructions:9} instructions {seconds:6.2f} s {rate:6.2f} M/s"
        f" {seconds / baseline:5.2f}x"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[1] / "build" / "bin")
    parser.add_argument("--baseline", type=Path, help="another gcn-run to compare with")
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument(
        "--corpus",
        type=Path,
        help="measure each TARGET.ll below this folder, by its TARGET.launch.json or launch.json",
    )
    args = parser.parse_args()
    runner = args.bin / "gcn-run"
    if not runner.exists():
        parser.error(f"{runner} is not built")
    if args.baseline and not args.baseline.is_file():
        parser.error(f"{args.baseline} is not a file")
    baseline = [args.baseline.resolve()] if args.baseline else [runner, "--ignore-races"]
    llvm = Path(call("llvm-config-22", "--bindir").strip())

    status = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        relocatable, code = folder / "kernel.o", folder / "kernel.hsaco"
        for target in args.targets:
            results = []
            kernels = find_kernels(args.corpus, target) if args.corpus else write_loops(folder)
            for kernel, source, launch in kernels:
                flags = ["-O3", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj"]
                call(llvm / "llc", *flags, source, "-o", relocatable)
                call(llvm / "ld.lld", "-shared", relocatable, "-o", code)
                if result := measure(runner, baseline, code, launch):
                    report(target, kernel, *result)
                    results.append(result)
                else:
                    print(f"{target:8} {kernel:24} does not pass, and is left out")
                    status = 1
            if not results:
                sys.exit(f"no kernel ran on {target}")
            report(target, "all", *map(sum, zip(*results, strict=True)))
    return status


if __name__ == "__main__":
    sys.exit(main())
