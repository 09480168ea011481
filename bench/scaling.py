#!/usr/bin/env python3
"""Measures how compile time and memory grow when one function gets ten times as long.

Growth is net of start-up, which is the cost of the same function with one unit.
"""

from __future__ import annotations

import argparse
import re
import tempfile
from pathlib import Path

from measure import Command, add_common_options, call, find_tools, gcnc, llc, measure

START = """
define amdgpu_kernel void @scaling(ptr addrspace(1) %data, i32 %count) {
start:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %base = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %x0 = load i32, ptr addrspace(1) %base
  br label %end0
end0:
"""
# Each unit goes on in block end{p}, and turns %x{p} into %x{i}.
LOAD = """
  %at{i} = getelementptr [256 x i32], ptr addrspace(1) %base, i32 {i}
  %y{i} = load i32, ptr addrspace(1) %at{i}
"""
UNITS = {
    "straight": """
  %a{i} = mul i32 %x{p}, %y{i}
  %b{i} = lshr i32 %a{i}, 7
  %c{i} = xor i32 %b{i}, %x{p}
  %x{i} = add i32 %c{i}, %count
  store i32 %c{i}, ptr addrspace(1) %at{i}
""",
    "branches": """
  %test{i} = icmp ult i32 %x{p}, %y{i}
  br i1 %test{i}, label %then{i}, label %end{i}
then{i}:
  %a{i} = mul i32 %x{p}, %y{i}
  store i32 %a{i}, ptr addrspace(1) %at{i}
  br label %end{i}
end{i}:
  %x{i} = phi i32 [%a{i}, %then{i}], [%x{p}, %end{p}]
""",
    "diamonds": """
  %test{i} = icmp ult i32 %x{p}, %y{i}
  br i1 %test{i}, label %then{i}, label %else{i}
then{i}:
  %a{i} = mul i32 %x{p}, %y{i}
  store i32 %a{i}, ptr addrspace(1) %at{i}
  br label %end{i}
else{i}:
  %b{i} = xor i32 %x{p}, %count
  br label %end{i}
end{i}:
  %x{i} = phi i32 [%a{i}, %then{i}], [%b{i}, %else{i}]
""",
    # All values are loaded before the first is used, so nearly all are spilled.
    "spills": """
  %kept{i} = load volatile i32, ptr addrspace(1) %at{i}
  %x{i} = add i32 %x{p}, %y{i}
""",
    "exits": """
  %x{i} = add i32 %x{p}, %y{i}
  store i32 %x{i}, ptr addrspace(1) %at{i}
  %test{i} = icmp ult i32 %x{p}, %y{i}
  br i1 %test{i}, label %exit, label %end{i}
end{i}:
""",
    # `a || b`: two branches into one arm are not well nested.
    "crossed": """
  %test{i} = icmp ult i32 %x{p}, %y{i}
  br i1 %test{i}, label %then{i}, label %second{i}
second{i}:
  %z{i} = load volatile i32, ptr addrspace(1) %at{i}
  %other{i} = icmp ult i32 %z{i}, %count
  br i1 %other{i}, label %then{i}, label %end{i}
then{i}:
  %a{i} = mul i32 %x{p}, %y{i}
  store i32 %a{i}, ptr addrspace(1) %at{i}
  br label %end{i}
end{i}:
  %x{i} = phi i32 [%a{i}, %then{i}], [%x{p}, %second{i}]
""",
    "loops": """
  br label %loop{i}
loop{i}:
  %turn{i} = phi i32 [0, %end{p}], [%next{i}, %loop{i}]
  %sum{i} = phi i32 [%x{p}, %end{p}], [%x{i}, %loop{i}]
  %from{i} = getelementptr i32, ptr addrspace(1) %at{i}, i32 %turn{i}
  %z{i} = load i32, ptr addrspace(1) %from{i}
  %x{i} = add i32 %sum{i}, %z{i}
  %next{i} = add i32 %turn{i}, 1
  %test{i} = icmp ult i32 %next{i}, %y{i}
  br i1 %test{i}, label %loop{i}, label %end{i}
end{i}:
""",
}
# What follows the last unit, once for each.
TAILS = {"spills": "  store volatile i32 %kept{i}, ptr addrspace(1) %base\n"}


def write_function(path: Path, shape: str, units: int) -> Path:
    body = "".join((LOAD + UNITS[shape]).format(p=p, i=p + 1) for p in range(units))
    body += "".join(TAILS.get(shape, "").format(i=p + 1) for p in range(units))
    end = (
        f"  store i32 %x{units}, ptr addrspace(1) %base\n  br label %exit\nexit:\n  ret void\n}}\n"
    )
    path.write_text(START + body + end)
    return path


def count_instructions(command: Command, folder: Path) -> int:
    """Of the whole process, LLVM's passes and the linker included."""
    cachegrind: Command = [
        "valgrind",
        "--tool=cachegrind",
        "--cache-sim=no",
        f"--cachegrind-out-file={folder / 'profile'}",
    ]
    return int(re.findall(r"I +refs: +([\d,]+)", call(cachegrind + command))[0].replace(",", ""))


def print_growth(name: str, unit: str, figures: list[float]) -> None:
    start, short, long = figures
    growth = f"{(long - start) / (short - start):.1f}x" if short > start else "-"
    print(f"{name:16}{unit:16}{start:10.1f}{short:10.1f}{long:10.1f}{growth:>10}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="gfx942")
    parser.add_argument("--shape", choices=UNITS, action="append", help="default: all")
    parser.add_argument("--units", type=int, default=50, help="length of the shorter function")
    parser.add_argument("--count", action="store_true", help="count instructions, with valgrind")
    add_common_options(parser)
    args = parser.parse_args()
    find_tools(args.bin)

    sizes = [1, args.units, 10 * args.units]
    print(f"{'units':32}" + "".join(f"{size:10}" for size in sizes) + f"{'growth':>10}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shape in args.shape or UNITS:
            sources = [write_function(folder / f"{size}.ll", shape, size) for size in sizes]
            ours = [gcnc(source, args.target, folder / "out", args.flags) for source in sources]
            theirs = [llc(source, args.target, folder / "out") for source in sources]
            costs = measure(ours + theirs, args.repeat)
            for tool, own in (("gcnc", costs[:3]), ("llc", costs[3:])):
                print_growth(f"{shape} {tool}", "ms", [1000 * cost.seconds for cost in own])
                print_growth(f"{shape} {tool}", "MiB", [cost.mebibytes for cost in own])
            if args.count:
                counts = [count_instructions(command, folder) / 1e6 for command in ours]
                print_growth(f"{shape} gcnc", "M instructions", counts)


if __name__ == "__main__":
    main()
