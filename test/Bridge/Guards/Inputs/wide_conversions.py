"""Runs each conversion between a float type and a wide integer type on edge and random values."""

import json
import math
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

LANES = 64
SLOT = 32  # bytes for each value
# The bits of the exponent and of the fraction.
FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52)}


def round_to_float(integer, exponent_bits, fraction_bits):
    if integer == 0:
        return 0
    exponent = abs(integer).bit_length() - 1
    significand = round(Fraction(abs(integer) << fraction_bits, 1 << exponent))
    bits = ((exponent + 2 ** (exponent_bits - 1) - 2) << fraction_bits) + significand
    infinity = (2**exponent_bits - 1) << fraction_bits
    return min(bits, infinity) | (integer < 0) << exponent_bits + fraction_bits


def read_float(bits, exponent_bits, fraction_bits):
    fraction = bits % 2**fraction_bits
    exponent = (bits >> fraction_bits) % 2**exponent_bits
    sign = -1 if bits >> exponent_bits + fraction_bits else 1
    if exponent == 2**exponent_bits - 1:
        return math.nan if fraction else sign * math.inf
    scale = max(exponent, 1) - 2 ** (exponent_bits - 1) + 1 - fraction_bits
    return sign * math.ldexp(fraction + (exponent > 0) * 2**fraction_bits, scale)


def make_integers(rng, low, high, fraction_bits):
    """The ends of the range, and values at and next to a tie between two floats."""
    values = [0, 1, low, high, high - 1]
    while len(values) < LANES:
        tie = rng.getrandbits(fraction_bits + 2) | 1 | 2 << fraction_bits
        shift = rng.choice([rng.randrange(8), rng.randrange(high.bit_length())])
        value = ((tie << shift) + rng.choice([-1, 0, 1])) * rng.choice([-1, 1])
        if low <= value <= high:
            values.append(value)
    return values


def make_floats(rng, width, exponent_bits, fraction_bits):
    bias, largest = 2 ** (exponent_bits - 1) - 1, 2**exponent_bits - 1
    exponents = [-bias, -1, 0, 61, 62, 63, 64, width - 2, width - 1, width, largest]
    exponents += [rng.randrange(width) for _ in range(LANES // 4 - len(exponents))]
    return [
        (sign << exponent_bits | min(exponent + bias, largest)) << fraction_bits | fraction
        for exponent in exponents
        for sign in (0, 1)
        for fraction in (0, rng.getrandbits(fraction_bits))
    ]


def saturate(number, low, high):
    return 0 if math.isnan(number) else int(min(max(number, low), high))


def make_cases(rng):
    """Each has the two types, the instruction, and pairs of input and output."""
    for width in (128, 256):
        for name, layout in FORMATS.items():
            for sign in "us":
                low = -(2 ** (width - 1)) if sign == "s" else 0
                high, wide = low + 2**width - 1, f"i{width}"
                integers = make_integers(rng, low, high, layout[1])
                pairs = [(each % 2**width, round_to_float(each, *layout)) for each in integers]
                yield wide, name, f"{sign}itofp {wide} %x to {name}", pairs

                numbers = [(x, read_float(x, *layout)) for x in make_floats(rng, width, *layout)]
                pairs = [(x, saturate(number, low, high) % 2**width) for x, number in numbers]
                yield name, wide, f"call {wide} @llvm.fpto{sign}i.sat({name} %x)", pairs
                fitting = [p for p, (_, n) in zip(pairs, numbers, strict=True) if low <= n <= high]
                yield name, wide, f"fpto{sign}i {name} %x to {wide}", (fitting * LANES)[:LANES]


def save(path, values):
    np.save(path, np.frombuffer(b"".join(v.to_bytes(SLOT, "little") for v in values), np.uint8))


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    cases = list(make_cases(random.Random(1)))
    source = "".join(
        f"""define amdgpu_kernel void @k{index}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr [{SLOT} x i8], ptr addrspace(1) %in, i32 %lane
          %to = getelementptr [{SLOT} x i8], ptr addrspace(1) %out, i32 %lane
          %x = load {operand}, ptr addrspace(1) %from
          %y = {instruction}
          store {result} %y, ptr addrspace(1) %to
          ret void
        }}\n"""
        for index, (operand, result, instruction, _) in enumerate(cases)
    )
    code, launch = folder / "kernels.hsaco", folder / "launch.json"
    subprocess.run(["gcnc", "-", "--mcpu=gfx942", "-o", code], input=source, text=True, check=True)
    save(folder / "out.npy", [0] * LANES)
    for index, (_, _, instruction, pairs) in enumerate(cases):
        save(folder / "in.npy", [operand for operand, _ in pairs])
        save(folder / "expected.npy", [result for _, result in pairs])
        arguments = [{"buffer": "in.npy"}, {"buffer": "out.npy", "expect": "expected.npy"}]
        shape = {"grid": [1], "block": [LANES]}
        launch.write_text(json.dumps({"kernel": f"k{index}", **shape, "args": arguments}))
        if subprocess.call(["gcn-run", code, launch], stdout=sys.stderr):
            print("wrong:", instruction)
            cases[index] = None
    print(sum(map(bool, cases)), "conversions are right")


main()
