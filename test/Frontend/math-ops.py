# RUN: %python %s
"""Each op of the math dialect, at each type, on edge values."""

import ctypes
import ctypes.util
from fractions import Fraction

import numpy as np
from kernels import (
    FLOATS,
    INTEGERS,
    IS_THOROUGH,
    Kernel,
    combine,
    finish,
    from_bits,
    next_targets,
    random,
    random_values,
    rounded,
    signed,
    spell,
    unit,
    width,
    wrap,
)

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


class LongDouble(ctypes.c_longdouble):
    """ctypes rounds a result to a Python float, unless its type is a subclass."""


def from_libm(name):
    function = getattr(LIBM, name)
    function.argtypes, function.restype = [ctypes.c_longdouble], LongDouble

    def apply(x):
        results = b"".join(bytes(function(value)) for value in x.astype(float).ravel().tolist())
        return np.frombuffer(results, np.longdouble).reshape(x.shape)

    return apply


# Each function, and OpenCL's bound on its error in units in the last place. No 16-bit result may
# be off by more than 2.
UNARY = {"absf": (abs, 0), "ceil": (np.ceil, 0), "floor": (np.floor, 0), "trunc": (np.trunc, 0)}
UNARY |= {"roundeven": (np.rint, 0), "round": (from_libm("roundl"), 0)}
# A long double would round a root twice on its way to f64.
UNARY |= {"sqrt": (lambda x: np.sqrt(x.astype(float)).astype(np.longdouble), 0)}
UNARY |= {"rsqrt": (lambda x: 1 / np.sqrt(x), 2), "cbrt": (np.cbrt, 2)}
UNARY |= {"sin": (np.sin, 4), "cos": (np.cos, 4), "tan": (np.tan, 5)}
UNARY |= {"asin": (np.arcsin, 4), "acos": (np.arccos, 4), "atan": (np.arctan, 5)}
UNARY |= {"sinh": (np.sinh, 4), "cosh": (np.cosh, 4), "tanh": (np.tanh, 5)}
UNARY |= {"asinh": (np.arcsinh, 4), "acosh": (np.arccosh, 4), "atanh": (np.arctanh, 5)}
UNARY |= {"exp": (np.exp, 3), "exp2": (np.exp2, 3), "expm1": (np.expm1, 3)}
UNARY |= {"log": (np.log, 3), "log2": (np.log2, 3), "log10": (np.log10, 3), "log1p": (np.log1p, 2)}
UNARY |= {"erf": (from_libm("erfl"), 16), "erfc": (from_libm("erfcl"), 16)}
BINARY = {"copysign": (np.copysign, 0), "atan2": (np.arctan2, 6), "powf": (np.power, 16)}


def get_edges(element):
    digits, lowest, highest = FLOATS[element]
    two, step = np.longdouble(2), np.longdouble(2) ** (1 - digits)
    edges = [0, np.inf, np.nan, 1, 0.5, 2, 3, 1.5, 2.5, 1 + step, 1 - step / 2, 0.5 - step / 4]
    edges += [two**lowest, two**lowest * step, two**lowest * (1 - step), two**highest * (2 - step)]
    edges += [1 / step + 1, 0.5 / step + 0.5, np.pi, np.pi / 2, highest + 1, digits - lowest]
    edges += [(highest + 1) * np.log(two), (digits - lowest - 2) * np.log(two)]
    return rounded([*edges, *np.negative(edges)], element)


def get_inputs(element, count):
    """Three operands. The first two start with every pair of edge values."""
    edges = get_edges(element)
    x, y, z = (random_values(element, count) for _ in range(3))
    for values in (x, y, z):
        some = random.standard_normal(count) * 2.0 ** random.integers(-3, 7, count)
        values[::2] = rounded(some[::2], element)
    x[: len(edges) ** 2], y[: len(edges) ** 2] = (
        grid.ravel() for grid in np.meshgrid(edges, edges)
    )
    z[::3] = random.choice(edges, len(z[::3]))
    # A product that is a tie, and a tiny addend that breaks it.
    ties = slice(len(edges) ** 2, len(edges) ** 2 + 64)
    digits, lowest, _ = FLOATS[element]
    x[ties], y[ties] = 2 ** (digits - 1) + 2 * np.arange(64) + 1, random.choice([-1.5, 1.5], 64)
    z[ties] = random.choice([-1, 1], 64) * 2.0**lowest
    if count >= 2**17:
        x[-(2**16) :] = from_bits(np.arange(2**16, dtype=np.uint64), element)
    return x, y, z


def fused(x, y, z, element):
    """In exact arithmetic, since a long double would round twice."""
    result = x * y + z
    for at in map(tuple, np.argwhere(np.isfinite(result) & (x * y != 0))):
        exact = Fraction(float(x[at])) * Fraction(float(y[at])) + Fraction(float(z[at]))
        step = unit(np.longdouble(float(exact)) if abs(exact) < 2**1023 else result[at], element)
        sign = -1 if exact < 0 else 1
        result[at] = sign * (round(abs(exact) / Fraction(*step.as_integer_ratio())) * step)
    return result


def check_floats(target, element, shape):
    groups = (
        2048 if IS_THOROUGH and width(element) == 16 and not shape else 48 // np.prod(shape or 1)
    )
    k = Kernel(target, groups=int(groups))
    inputs = get_inputs(element, k.count * int(np.prod(shape)))
    x, y, z = (values.reshape(k.count, *shape) for values in inputs)
    a, b, c = (k.load(element, values) for values in (x, y, z))
    type_ = spell(element, shape)

    def expect(label, value, expected, ulps, *given):
        ulps = min(ulps, 2) if width(element) == 16 else ulps
        k.expect(label, value, element, expected, ulps=ulps, given=given)

    # A vector only repeats the scalar code, so a few functions of each lowering stand for all.
    for name in ["absf", "round", "sqrt", "exp", "log2", "tanh"] if shape else UNARY:
        function, ulps = UNARY[name]
        expect(name, k.emit(f"math.{name} {a} : {type_}"), function(x), ulps, x)
    for name, (function, ulps) in BINARY.items():
        expect(name, k.emit(f"math.{name} {a}, {b} : {type_}"), function(x, y), ulps, x, y)
    k.lines.append(f"%sin, %cos = math.sincos {a} : {type_}")
    expect("sincos", "%sin", np.sin(x), 4, x)
    expect("sincos", "%cos", np.cos(x), 4, x)
    value = k.emit(f"math.fma {a}, {b}, {c} : {type_}")
    expect("fma", value, fused(x, y, z, element), 0, x, y, z)
    value = k.emit(f"arith.remf {a}, {b} : {type_}")
    expect("remf", value, np.fmod(x, y), 0, x, y)

    low, high = combine("minimumf", element, y, z), combine("maximumf", element, y, z)
    bounds = f"{k.load(element, low)}, {k.load(element, high)}"
    clamped = combine("maximumf", element, combine("minimumf", element, x, high), low)
    expect("clampf", k.emit(f"math.clampf {a} to [{bounds}] : {type_}"), clamped, 0, x, low, high)

    for integer in ["i8", "i32", "i64"]:
        small = wrap(random.integers(-9, 10, x.shape), integer)
        n = np.where(random.random(x.shape) < 0.5, small, random_values(integer, x.shape))
        value = k.emit(f"math.fpowi {a}, {k.load(integer, n)} : {type_}, {spell(integer, shape)}")
        n = signed(n, integer)
        expect(f"fpowi {integer}", value, np.power(x, n.astype(np.longdouble)), 16, x, n)

    is_normal = np.isfinite(x) & (abs(x) >= np.longdouble(2) ** FLOATS[element][1])
    classes = {"isnan": np.isnan(x), "isinf": np.isinf(x), "isfinite": np.isfinite(x)}
    for name, expected in (classes | {"isnormal": is_normal}).items():
        k.expect(name, k.emit(f"math.{name} {a} : {type_}"), "i1", expected, given=[x])
    k.check()


def check_integers(target):
    k = Kernel(target, groups=2)
    for element in INTEGERS:
        bits = width(element)
        for shape in [(), (3,)]:
            x = random_values(element, (k.count, *shape))
            x >>= random.integers(0, bits, x.shape, np.uint64)
            x = wrap(x << random.integers(0, bits, x.shape, np.uint64), element)
            x.flat[:4] = [0, 1, 2 ** (bits - 1), 2**bits - 1]
            functions = {
                "absi": lambda v, n: min(v, 2**n - v),
                "ctlz": lambda v, n: n - v.bit_length(),
                "cttz": lambda v, n: (v & -v).bit_length() - 1 if v else n,
                "ctpop": lambda v, n: v.bit_count(),
            }
            a = k.load(element, x)
            for name, function in functions.items():
                expected = np.array([function(int(v), bits) for v in x.flat], np.uint64)
                value = k.emit(f"math.{name} {a} : {spell(element, shape)}")
                k.expect(name, value, element, expected.reshape(x.shape), given=[x])
    k.check()


for element, shape in zip(FLOATS, [(2,), (3,), (2, 2), (2,)], strict=True):
    for target in next_targets():
        check_floats(target, element, ())
    for target in next_targets():
        check_floats(target, element, shape)
for target in next_targets():
    check_integers(target)
finish()
