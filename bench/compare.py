#!/usr/bin/env python3
"""Compiles each .ll file under a folder with gcnc and with llc, and compares cost and code.

A file named after a target, such as gfx942.ll, is for that target alone. If TARGET.launch.json or
launch.json lies beside it, both objects are simulated. docs/performance.md explains the columns.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import add_common_options, call, find_tools, gcnc, llc, measure

TARGETS = "gfx942,gfx950,gfx1100,gfx1201,gfx1250"
EMPTY_KERNEL = "define amdgpu_kernel void @empty() {\n  ret void\n}\n"
COLUMNS = ["ms", "MiB", "bytes", "waves", "scratch", "cycles"]
# Each column's figure for gcnc and for llc.
Row = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Kernel:
    name: str
    source: Path
    chip: str
    launch: Path | None


def find_kernels(corpus: Path, chips: list[str], only: str) -> Iterator[Kernel]:
    for source in sorted(corpus.rglob("*.ll")):
        named = re.search(r"gfx\w+$", source.stem)
        name = str((source.parent if named else source.with_suffix("")).relative_to(corpus))
        for chip in chips:
            launches = [source.with_name(f"{chip}.launch.json"), source.with_name("launch.json")]
            if only in str(source) and (not named or named[0] == chip):
                yield Kernel(name, source, chip, next(filter(Path.exists, launches), None))


def inspect(code: Path, launch: Path | None) -> dict[str, float]:
    symbols = call(["llvm-readelf", "--dyn-syms", "--notes", code])
    figures: dict[str, float] = {
        "bytes": sum(map(int, re.findall(r"(\d+) FUNC ", symbols))),
        "scratch": sum(map(int, re.findall(r"private_segment_fixed_size: (\d+)", symbols))),
    }
    stats = code.with_suffix(".json")
    command = ["gcn-run", str(code), str(launch), f"--stats={stats}"]
    if launch and subprocess.run(command, capture_output=True).returncode == 0:
        counts = json.loads(stats.read_text())
        figures |= {"waves": counts["occupancy"], "cycles": counts["cycles"]}
    return figures


def compare(kernel: Kernel, folder: Path, flags: list[str], repeat: int) -> tuple[Row, list[str]]:
    """The kernel's figures, and the compilers whose object does not give the expected output."""
    ours, theirs, unlinked = folder / "gcnc.hsaco", folder / "llc.hsaco", folder / "llc.o"
    commands = [
        gcnc(kernel.source, kernel.chip, ours, flags),
        llc(kernel.source, kernel.chip, unlinked),
    ]
    a, b = measure(commands, repeat)
    call(["ld.lld", "-shared", unlinked, "-o", theirs])
    row = {"ms": (1000 * a.seconds, 1000 * b.seconds), "MiB": (a.mebibytes, b.mebibytes)}
    code = {path.stem: inspect(path, kernel.launch) for path in (ours, theirs)}
    shared = code["gcnc"].keys() & code["llc"].keys()
    row |= {column: (code["gcnc"][column], code["llc"][column]) for column in shared}
    return row, [name for name, found in code.items() if kernel.launch and "cycles" not in found]


def print_line(name: str, cells: list[str], note: str = "") -> None:
    print(f"{name:40}" + "".join(f"{cell:>15}" for cell in cells) + note, flush=True)


def print_row(name: str, row: Row, note: str = "") -> None:
    cells = ["{:.0f}/{:.0f}".format(*row[key]) if key in row else "-" for key in COLUMNS]
    print_line(name, cells, note)


def print_summary(rows: list[Row]) -> None:
    pairs = {key: [row[key] for row in rows if key in row] for key in COLUMNS}
    # Most kernels have no scratch, so it has a total but no ratio.
    ratios = {key: [a / b for a, b in pairs[key]] for key in COLUMNS if key != "scratch"}
    totals = {key: (sum(a for a, _ in pairs[key]), sum(b for _, b in pairs[key])) for key in pairs}
    print_row("total", {key: totals[key] for key in ("ms", "bytes", "scratch")})
    for name, summarize in (
        ("ratio, geometric mean", statistics.geometric_mean),
        ("ratio, lowest", min),
        ("ratio, highest", max),
    ):
        print_line(
            name, [f"{summarize(ratios[key]):.3f}" if ratios.get(key) else "-" for key in COLUMNS]
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--targets", default=TARGETS)
    parser.add_argument("--only", default="", help="only files whose path contains this")
    add_common_options(parser)
    args = parser.parse_args()
    find_tools(args.bin)
    kernels = list(find_kernels(args.corpus, args.targets.split(","), args.only))
    if not kernels:
        parser.error(f"no .ll file under {args.corpus} is for these targets")

    print_line("gcnc/llc", COLUMNS)
    rows, is_wrong = [], False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        empty = Kernel("start-up", folder / "empty.ll", kernels[0].chip, None)
        empty.source.write_text(EMPTY_KERNEL)
        print_row(empty.name, compare(empty, folder, args.flags, 3 * args.repeat)[0])
        for kernel in kernels:
            row, wrong = compare(kernel, folder, args.flags, args.repeat)
            note = "".join(f"  {compiler}'s object fails" for compiler in wrong)
            print_row(f"{kernel.name} {kernel.chip}", row, note)
            rows.append(row)
            is_wrong |= "gcnc" in wrong
    print_summary(rows)
    return int(is_wrong)


if __name__ == "__main__":
    raise SystemExit(main())
