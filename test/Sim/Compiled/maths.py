# REQUIRES: device-libs
# RUN: %python %s %device-libs
"""The device libraries' functions agree with the host's, within OpenCL's bounds in ulps."""

import ctypes
import ctypes.util
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import LLC_HAZARDS, TRIPLE, Array, Target, call, compile_ir, run

BOUNDS = {"exp": 3, "log": 3, "sin": 4, "cos": 4, "tan": 5, "erf": 16, "tanh": 5, "cbrt": 2}
BOUNDS |= {"asin": 4, "expm1": 3, "log1p": 2, "pow": 16, "atan2": 6}
BINARY = ("pow", "atan2")
BLOCK, GRID = 64, 32
COUNT = BLOCK * GRID
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


class LongDouble(ctypes.c_longdouble):
    """ctypes rounds a result to a Python float, unless its type is a subclass."""


def compute_on_host(name: str, x: Array, y: Array) -> Array:
    function = getattr(LIBM, name + "l")
    function.argtypes, function.restype = [ctypes.c_longdouble] * 2, LongDouble
    results = [bytes(function(*pair)) for pair in zip(x.tolist(), y.tolist(), strict=True)]
    return np.frombuffer(b"".join(results), np.longdouble)


def make_inputs(dtype: type, seed: int) -> Array:
    """Two rows: every pair of special values, and then values of four ranges."""
    source, info = np.random.default_rng(seed), np.finfo(dtype)
    special = [0, 1, 0.5, 2, 3, np.inf, info.max, info.tiny, info.smallest_subnormal, np.pi / 2]
    pairs = np.reshape(np.meshgrid(*[[*special, *np.negative(special), np.nan]] * 2), (2, -1))
    shape = 2, COUNT // 4
    exponents = source.integers(info.minexp - info.nmant, info.maxexp, shape)
    ranges = [source.uniform(-limit, limit, shape) for limit in (1, 10, 0.7 * info.maxexp)]
    ranges.append(np.ldexp(source.uniform(-1, 1, shape), exponents))
    values = np.hstack(ranges).astype(dtype)[:, source.permutation(COUNT)]
    values[:, : pairs.shape[1]] = pairs
    return values


def make_kernel(type: str, bits: int) -> str:
    text = f"""target triple = "{TRIPLE}"
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = mul i32 %group, {BLOCK}
  %id = add i32 %first, %thread
"""
    element = f"getelementptr [{COUNT} x {type}], ptr addrspace(1)"
    for row, name in enumerate("xy"):
        text += f"  %{name}.at = {element} %in, i32 {row}, i32 %id\n"
        text += f"  %{name} = load {type}, ptr addrspace(1) %{name}.at\n"
    declarations = ""
    for row, name in enumerate(BOUNDS):
        operands = f"{type} %x, {type} %y" if name in BINARY else f"{type} %x"
        signature = f"{type} @__ocml_{name}_f{bits}({operands})"
        declarations += f"declare {signature}\n"
        text += f"  %{name} = call {signature}\n"
        text += f"  %{name}.at = {element} %out, i32 {row}, i32 %id\n"
        text += f"  store {type} %{name}, ptr addrspace(1) %{name}.at\n"
    return text + "  ret void\n}\n" + declarations


def link_libraries(ir: str, target: Target) -> str:
    options = ["daz_opt_off", "finite_only_off", "unsafe_math_off", "correctly_rounded_sqrt_on"]
    paths = [Path(sys.argv[1], f"{name}.bc") for name in ["ocml", *map("oclc_{}".format, options)]]
    # The libraries ask only for the generation, and older ones have no file for newer chips.
    version = {"gfx942": 9402, "gfx1100": 11000}[target.chip]
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
        file.write(f"{ir}@__oclc_ISA_version = addrspace(4) constant i32 {version}\n")
        file.flush()
        found = [path for path in paths if path.exists()]
        linked = call("llvm-link", "--only-needed", "--internalize", file.name, *found)
    return call("opt", "-O2", "-S", *target.flags, stdin=linked).decode()


def measure_error(got: Array, want: Array) -> Array:
    """In ulps. Zeros, infinities and NaNs must be the same."""
    with np.errstate(all="ignore"):
        rounded, info = want.astype(got.dtype), np.finfo(got.dtype)
        exponent = np.maximum(np.frexp(want)[1] - 1, info.minexp)
        error = np.abs(got - want) / np.ldexp(np.longdouble(1), exponent - info.nmant)
    is_same = (got == rounded) & (np.signbit(got) == np.signbit(want))
    is_same |= np.isnan(got) & np.isnan(want)
    is_special = ~np.isfinite(rounded) | ~np.isfinite(got) | (want == 0)
    return np.where(is_special, np.where(is_same, 0, np.inf), error)


for type, dtype, bits in [("float", np.float32, 32), ("double", np.float64, 64)]:
    inputs = make_inputs(dtype, bits)
    wanted = [compute_on_host(name, *inputs) for name in BOUNDS]
    for target in map(Target.parse, ["gfx942", "gfx1100"]):
        code = compile_ir(link_libraries(make_kernel(type, bits), target), target)
        arrays = [inputs, np.zeros((len(BOUNDS), COUNT), dtype)]
        results = run(code, arrays, BLOCK, LLC_HAZARDS, grid=GRID)[1]
        for (name, bound), got, want in zip(BOUNDS.items(), results, wanted, strict=True):
            if name in ("expm1", "log1p"):
                # In older libraries, the IR of these turns -0 into +0.
                got = np.where(got == 0, np.copysign(got, inputs[0]), got)
            error = measure_error(got, want)
            worst = error.argmax()
            print(f"{target} {name} f{bits}: {error[worst]:.2f} ulp")
            assert error[worst] <= bound, f"{inputs[:, worst]}: {got[worst]}, not {want[worst]}"
