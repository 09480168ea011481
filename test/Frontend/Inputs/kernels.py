"""Writes gpu-dialect kernels, runs them in gcn-run, and compares them with numpy.

An array has one entry for each thread of the grid, and further axes for a vector. Integers are
uint64 and floats long double, whatever their type in the kernel.

A test runs each of its kernels on one target of each wave size, in turn, or with --all on all.
Further arguments are flags for gcnc.
"""

import itertools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

np.seterr(all="ignore")
random = np.random.default_rng(9)
IS_THOROUGH = "--all" in sys.argv
FLAGS = [word for word in sys.argv[1:] if word != "--all"]
TARGETS = [("gfx942", 64), ("gfx1100", 32), ("gfx1100", 64), ("gfx1201", 32), ("gfx950", 64)]
TARGETS += [("gfx1250", 32), ("gfx1201", 64)]
TURNS = [itertools.cycle([t for t in TARGETS if t[1] == lanes]) for lanes in (32, 64)]

# Digits, and the exponents of the smallest and the largest normal number.
FLOATS = {"f16": (11, -14, 15), "bf16": (8, -126, 127), "f32": (24, -126, 127)}
FLOATS["f64"] = (53, -1022, 1023)
INTEGERS = ["i1", "i4", "i8", "i16", "i24", "i32", "i64"]
INTEGER_KINDS = ["add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"]
FLOAT_KINDS = ["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]
REDUCTIONS = [*itertools.product(INTEGER_KINDS, INTEGERS), *itertools.product(FLOAT_KINDS, FLOATS)]
failures = []


def next_targets():
    return TARGETS if IS_THOROUGH else [next(turn) for turn in TURNS]


def finish():
    print(*failures, sep="\n")
    sys.exit(bool(failures))


def width(element):
    return int(element.lstrip("bfi"))


def wrap(values, element):
    return np.asarray(values).astype(np.uint64) & np.uint64(2 ** width(element) - 1)


def signed(values, element):
    spare = 64 - width(element)
    return (values << np.uint64(spare)).astype(np.int64) >> spare


def unit(values, element):
    """The distance between neighbouring numbers of the type, near each value."""
    digits, lowest, _ = FLOATS[element]
    exponent = np.where(values == 0, lowest, np.maximum(np.frexp(values)[1] - 1, lowest))
    return np.ldexp(np.longdouble(1), exponent - digits + 1)


def rounded(values, element):
    values = np.asarray(values, np.longdouble)
    near = np.rint(values / unit(values, element)) * unit(values, element)
    return np.where(abs(near) >= np.longdouble(2) ** (FLOATS[element][2] + 1), near * np.inf, near)


def to_bits(values, element):
    if element not in FLOATS:
        return wrap(values, element)
    if element == "bf16":
        return to_bits(values, "f32") >> np.uint64(16)
    size = width(element) // 8
    return values.astype(np.float64).astype(f"f{size}").view(f"u{size}").astype(np.uint64)


def from_bits(bits, element):
    if element not in FLOATS:
        return wrap(bits, element)
    if element == "bf16":
        return from_bits(bits << np.uint64(16), "f32")
    size = width(element) // 8
    return bits.astype(f"u{size}").view(f"f{size}").astype(np.longdouble)


def random_values(element, shape):
    return from_bits(random.integers(0, 2**64, shape, np.uint64), element)


def combine(kind, element, a, b):
    if kind in ("minsi", "maxsi"):
        return np.where((signed(a, element) < signed(b, element)) == (kind == "minsi"), a, b)
    if kind in ("minimumf", "maximumf"):
        is_less = (a < b) | ((a == b) & np.signbit(a))
        return np.where(np.isnan(a) | (~np.isnan(b) & (is_less == (kind == "minimumf"))), a, b)
    functions = {"add": np.add, "mul": np.multiply, "minui": np.minimum, "maxui": np.maximum}
    functions |= {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
    functions |= {"minnumf": np.fmin, "maxnumf": np.fmax}
    result = functions[kind](a, b)
    return result if element in FLOATS else wrap(result, element)


def reduce(kind, element, values, mask):
    """Along the first axis, over the values that the mask selects. With none, it is the last."""
    result, is_started = values[0], mask[0]
    for value, is_on in zip(values[1:], mask[1:], strict=True):
        joined = np.where(is_on, combine(kind, element, result, value), result)
        result, is_started = np.where(is_started, joined, value), is_started | is_on
    return result


def operands(kind, element, shape, group):
    """Values whose reduction, over about `group` of them, is the same in any order.

    The three thirds of the first axis are ordinary, all of one sign, and full of special values.
    """
    third = np.indices(shape)[0] * 3 // shape[0]
    is_rare = random.random(shape) < 1 / group
    if element not in FLOATS:
        values, top = random_values(element, shape), np.uint64(2 ** (width(element) - 1))
        if kind in ("and", "or"):
            return wrap(
                np.where(is_rare, values, ~np.uint64(0) * np.uint64(kind == "and")), element
            )
        if kind == "mul":
            return values | (~is_rare | (third < 2)).astype(np.uint64)
        return np.choose(third, [values, values | top, values & ~top])
    if kind == "add":
        values = np.where(third == 1, -0.0, random.integers(-2, 3, shape))
    elif kind == "mul":
        values = random.choice([-1, 1], shape) * np.where(
            is_rare, random.choice([0.5, 2], shape), 1
        )
    else:
        # The sign is that for which a stand-in near zero would win.
        values = np.nan_to_num(random_values(element, shape), nan=1)
        values = np.where(third == 1, abs(values) * (1 if "min" in kind else -1), values)
        if "imum" in kind:
            values = np.where(third == 2, random.choice([0.0, -0.0], shape), values)
    special = random.choice([np.nan, np.inf, -np.inf], shape)
    return np.where(is_rare & (third == 2), special, values).astype(np.longdouble)


def spell(element, shape):
    return f"vector<{'x'.join(map(str, shape))}x{element}>" if shape else element


def run(source, target, arrays, grid, block, **more):
    """Returns the arrays as the kernel `test` leaves them."""
    chip, lanes = target
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, array in enumerate(arrays):
            np.save(folder / f"arg{index}.npy", array)
        buffers = [{"buffer": f"arg{index}.npy", "check": False} for index in range(len(arrays))]
        launch = {"kernel": "test", "grid": grid, "block": block, "args": buffers, **more}
        (folder / "launch.json").write_text(json.dumps(launch))
        flags = [f"--mcpu={chip}", f"--mattr=+wavefrontsize{lanes}", *FLAGS]
        data = source.encode()
        for command in (
            ["gcnc", "-", *flags, "-o", "-"],
            ["gcn-run", "-", folder / "launch.json", f"--save={folder}/out"],
        ):
            done = subprocess.run(command, input=data, capture_output=True, check=False)
            if done.returncode:
                raise RuntimeError(done.stderr.decode()[:2000])
            data = done.stdout
        return [np.load(folder / f"out/arg{index}.npy") for index in range(len(arrays))]


class Kernel:
    """Each scalar that goes in or out has a row of a buffer, with a word for each thread."""

    def __init__(self, target, block=(64, 1, 1), groups=3, is_size_known=False):
        self.target, self.block, self.groups = target, block, groups
        self.is_size_known = is_size_known
        self.size = math.prod(block)
        self.count = self.size * groups
        self.lines, self.inputs, self.checks = [], [], []

    def emit(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def load(self, element, values):
        if shape := values.shape[1:]:
            parts = [self.load(element, part) for part in values.reshape(self.count, -1).T]
            return self.emit(f"vector.from_elements {', '.join(parts)} : {spell(element, shape)}")
        row = self.emit(f"arith.constant {len(self.inputs)} : index")
        self.inputs.append(to_bits(values, element))
        value, bits = self.emit(f"memref.load %in[{row}, %thread] : !in"), width(element)
        if bits < 64:
            value = self.emit(f"arith.trunci {value} : i64 to i{bits}")
        return self.emit(f"arith.bitcast {value} : i{bits} to {element}")

    def expect(self, label, value, element, expected, where=True, ulps=0, given=()):
        """A zero must have its sign. `given` are inputs, to show beside a wrong result."""
        if shape := expected.shape[1:]:
            for place in np.ndindex(shape):
                text = f"vector.extract {value}{list(place)} : {element} from "
                at = (slice(None), *place)
                part = self.emit(text + spell(element, shape))
                self.expect(label, part, element, expected[at], where, ulps, [x[at] for x in given])
            return
        bits = width(element)
        value = self.emit(f"arith.bitcast {value} : {element} to i{bits}")
        if bits < 64:
            value = self.emit(f"arith.extui {value} : i{bits} to i64")
        row = self.emit(f"arith.constant {len(self.checks)} : index")
        self.lines.append(f"memref.store {value}, %out[{row}, %thread] : !out")
        self.checks.append((label, element, expected, where, ulps, given))

    def source(self):
        x, y, z = self.block
        size = f"known_block_size = array<i32: {x}, {y}, {z}>"
        body = "\n".join(self.lines)
        return f"""
!in = memref<{len(self.inputs)}x{self.count}xi64>
!out = memref<{len(self.checks)}x{self.count}xi64>
gpu.module @m {{
  gpu.func @test(%in: !in, %out: !out) kernel attributes {{{size if self.is_size_known else ""}}} {{
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %group = gpu.block_id x
    %thread = affine.apply affine_map<(x, y, z, g) -> (x + {x} * y + {x * y} * z + {self.size} * g)>
        (%x, %y, %z, %group)
    {body}
    gpu.return
  }}
}}"""

    def check(self):
        known = "known" if self.is_size_known else "unknown"
        title = f"{self.target}, {known} block {self.block}"
        arrays = [np.array(self.inputs), np.zeros((len(self.checks), self.count), np.uint64)]
        try:
            _, rows = run(self.source(), self.target, arrays, [self.groups], self.block)
        except RuntimeError as error:
            failures.append(f"{title}: {self.checks[0][0]} and others: {error}")
            return
        for bits, (label, element, expected, where, ulps, given) in zip(
            rows, self.checks, strict=True
        ):
            actual = from_bits(bits, element)
            if element in FLOATS:
                is_right = (actual == rounded(expected, element)) | (
                    abs(actual - expected) <= ulps * unit(expected, element)
                ) & np.isfinite(expected)
                is_right &= (expected != 0) | (np.signbit(actual) == np.signbit(expected))
                is_right |= np.isnan(actual) & np.isnan(expected)
            else:
                is_right = actual == wrap(expected, element)
            if len(wrong := np.flatnonzero(~is_right & where)):
                at = wrong[0]
                failures.append(
                    f"{title}: {label} at {element}: {len(wrong)} wrong; thread {at} has"
                    f" {actual[at]!s}, not {expected[at]!s}, for {[x[at] for x in given]}"
                )
