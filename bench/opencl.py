#!/usr/bin/env python3
"""Makes a corpus for compare.py from checkouts of Rodinia and CLBlast, one kernel to a file.

The launches are made up: one workgroup, buffers of zeros, and 64 for each integer. A kernel that
cannot run on those gets no launch.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from measure import add_common_options, call, find_tools, llc

# What Rodinia's host programs define.
SIZES = {"BLOCK_SIZE": 16, "NUMBER_THREADS": 256, "DEFAULT_ORDER": 256, "DEFAULT_ORDER_2": 256}
# Typical of CLBlast's tuned configurations. Its defaults do one element a thread.
SIZES |= {"WPT2": 4, "VW2": 4, "WPT3": 8, "VW3": 4}
PROGRAMS = [
    "level1 xaxpy xcopy xscal xswap xhad",
    "xamax",
    "xasum",
    "xdot",
    "xnrm2",
    "xgemv xgemv_fast",
    "level2 xger xher xher2",
    "level3 copy_fast copy_pad transpose_fast transpose_pad",
    "level3 xgemm_part1 xgemm_part2 xgemm_part3 xgemm_part4",
    "level3 xgemm_direct_part1 xgemm_direct_part2 xgemm_direct_part3",
    "im2col",
    "col2im",
]
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")
SETTINGS = "abi_version_500 correctly_rounded_sqrt_off daz_opt_off finite_only_off unsafe_math_off"


def find_programs(rodinia: Path, clblast: Path) -> Iterator[str]:
    for source in sorted(rodinia.rglob("*.cl")):
        yield source.read_text(errors="replace")
    for names in PROGRAMS:
        files = [next(clblast.rglob(f"{name}.opencl")) for name in ["common", *names.split()]]
        yield re.sub(r'(?m)^R"\(|^\)"', "", "".join(file.read_text() for file in files))


def compile_program(source: str, chip: str) -> str:
    """LLVM IR, or nothing for a program that needs its host's headers."""
    is_cdna = chip.startswith("gfx9")
    settings = SETTINGS.split()
    settings += ["isa_version_940", "wavefrontsize64_on"] if is_cdna else []
    settings += [] if is_cdna else ["isa_version_1030", "wavefrontsize64_off"]
    command = ["clang-22", "-xcl", "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}"]
    command += ["-nogpulib", "-O3", "-w", "-S", "-emit-llvm", "-o-", "-"]
    command += [f"-D{name}={size}" for name, size in SIZES.items()]
    for name in ["opencl", "ocml", "ockl", *(f"oclc_{setting}" for setting in settings)]:
        command += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", f"{LIBRARIES / name}.bc"]
    return subprocess.run(command, input=source, capture_output=True, text=True).stdout


def describe_launch(name: str, notes: str) -> dict[str, object]:
    arguments: list[dict[str, object]] = []
    for fields in notes.split(".args:")[-1].split(".group_segment")[0].split("- ")[1:]:
        found = dict(re.findall(r"\.(\w+): +'?([^'\n]+)", fields))
        bits = 8 * int(found["size"])
        if found["value_kind"] == "global_buffer":
            arguments.append({"buffer": "../zeros.npy", "check": False})
        elif found["value_kind"] == "dynamic_shared_pointer":
            arguments.append({"i32": 4096 * len(arguments)})
        elif found["value_kind"] == "by_value":
            is_float = found.get("type_name") in ("float", "double", "real_arg")
            arguments.append({f"f{bits}": 1} if is_float else {f"i{bits}": 64})
    required = re.search(r"reqd_workgroup_size:\s+- (\d+)\s+- (\d+)\s+- (\d+)", notes)
    block = list(map(int, required.groups())) if required else [64]
    lds = 49152 if "dynamic_shared_pointer" in notes else 0
    return {"kernel": name, "grid": [1], "block": block, "dynamic_lds": lds, "args": arguments}


def write_kernels(source: str, chip: str, out: Path) -> None:
    ir = compile_program(source, chip)
    for name in re.findall(r"(?m)^define .*amdgpu_kernel .*?@(\w+)\(", ir):
        (out / name).mkdir(exist_ok=True)
        file, launch = out / name / f"{chip}.ll", out / name / f"{chip}.launch.json"
        only = ["-passes=internalize,globaldce", f"-internalize-public-api-list={name}"]
        subprocess.run(["opt", "-S", *only, "-o", file], input=ir, text=True, check=True)
        unlinked, code = file.with_suffix(".o"), file.with_suffix(".hsaco")
        call(llc(file, chip, unlinked))
        call(["ld.lld", "-shared", unlinked, "-o", code])
        notes = call(["llvm-readelf", "--notes", code])
        launch.write_text(json.dumps(describe_launch(name, notes)))
        trial = ["gcn-run", str(code), str(launch), "--max-steps=2000000"]
        if subprocess.run(trial, capture_output=True).returncode:
            launch.unlink()
        unlinked.unlink()
        code.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("rodinia", "clblast", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--targets", default="gfx942,gfx1100")
    add_common_options(parser)
    args = parser.parse_args()
    find_tools(args.bin)
    args.out.mkdir(parents=True, exist_ok=True)
    np.save(args.out / "zeros.npy", np.zeros(1 << 18, "u4"))

    def write_all(chip: str) -> None:
        for source in find_programs(args.rodinia, args.clblast):
            write_kernels(source, chip, args.out)

    list(ThreadPoolExecutor().map(write_all, args.targets.split(",")))


if __name__ == "__main__":
    main()
