# RUN: %python %s
"""Conversions of every small float, and directed roundings, against tables of their numbers."""

import numpy as np
from kernels import TARGETS, Kernel, failures, finish, next_targets, random, rounded, run, unit

# The bits of the exponent and of the fraction, the bias, and how the format spends its last codes.
FORMATS = {
    "f8E5M2": (5, 2, 15, "ieee"),
    "f8E4M3": (4, 3, 7, "ieee"),
    "f8E3M4": (3, 4, 3, "ieee"),
    "f8E4M3FN": (4, 3, 7, "nan"),
    "f8E5M2FNUZ": (5, 2, 16, "one zero"),
    "f8E4M3FNUZ": (4, 3, 8, "one zero"),
    "f8E4M3B11FNUZ": (4, 3, 11, "one zero"),
    "f6E2M3FN": (2, 3, 1, "finite"),
    "f6E3M2FN": (3, 2, 3, "finite"),
    "f4E2M1FN": (2, 1, 1, "finite"),
}
COUNT = 1280


def list_sizes(name):
    """The magnitudes in the order of their codes, as if none were special, and one more."""
    exponent, fraction, bias, _ = FORMATS[name]
    high, low = np.divmod(np.arange(2 ** (exponent + fraction) + 1), 2**fraction)
    return np.ldexp(low + (high > 0) * 2**fraction, np.maximum(high, 1) - bias - fraction)


def list_values(name):
    _, fraction, _, kind = FORMATS[name]
    sizes = list_sizes(name)[:-1]
    if kind == "ieee":
        sizes[-(2**fraction) :] = [np.inf] + [np.nan] * (2**fraction - 1)
    if kind == "nan":
        sizes[-1] = np.nan
    values = np.concatenate([sizes, -sizes])
    if kind == "one zero":
        values[len(sizes)] = np.nan
    return values


def round_to(name, x):
    sizes, values, kind = list_sizes(name), list_values(name), FORMATS[name][3]
    middles = (sizes[1:] + sizes[:-1]) / 2
    code = np.searchsorted(middles, abs(x))
    code += np.isin(abs(x), middles) & (code % 2 == 1)
    largest = values[np.isfinite(values)].max()
    beyond = {"ieee": np.inf, "finite": largest}.get(kind, np.nan)
    result = np.copysign(np.where(sizes[code] > largest, beyond, sizes[code]), x)
    return np.where(np.isnan(x), np.nan, result + 0.0 if kind == "one zero" else result)


def check_format(name, target, wide):
    sizes, values = list_sizes(name), list_values(name)
    bits, dtype = int(name[1]), np.dtype(f"f{int(wide[1:]) // 8}")
    middles = ((sizes[1:] + sizes[:-1]) / 2).astype(dtype)
    special = [np.inf, 1e30, 1e-30] + [np.nan] * (FORMATS[name][3] != "finite")
    x = np.concatenate([sizes, middles, np.nextafter(middles, 0), np.nextafter(middles, np.inf)])
    x = np.concatenate([x, special]).astype(dtype)
    x = np.resize(np.concatenate([x, -x]), COUNT)
    codes = (np.arange(COUNT) % 2**bits).astype(np.int32)
    source = f"""!codes = memref<{COUNT}xi32>
      !wide = memref<{COUNT}x{wide}>
      !w = vector<5x{wide}>
      !s = vector<5x{name}>
      gpu.module @m {{ gpu.func @test(%codes: !codes, %x: !wide, %all: !wide, %rounded: !wide,
                                      %squares: !wide) kernel {{
        %t = gpu.thread_id x
        %at = affine.apply affine_map<(t) -> (5 * t)>(%t)
        %words = vector.load %codes[%at] : !codes, vector<5xi32>
        %bits = arith.trunci %words : vector<5xi32> to vector<5xi{bits}>
        %small = arith.bitcast %bits : vector<5xi{bits}> to !s
        %value = arith.extf %small : !s to !w
        vector.store %value, %all[%at] : !wide, !w
        %v = vector.load %x[%at] : !wide, !w
        %near = arith.truncf %v : !w to !s
        %back = arith.extf %near : !s to !w
        vector.store %back, %rounded[%at] : !wide, !w
        %square = arith.mulf %small, %small : !s
        %wider = arith.extf %square : !s to !w
        vector.store %wider, %squares[%at] : !wide, !w
        gpu.return
      }} }}"""
    results = run(source, target, [codes, x, x, x, x], [1], [256])[2:]
    wanted = values[codes], round_to(name, x.astype(float)), round_to(name, values[codes] ** 2)
    for what, got, want in zip(("extf", "truncf", "mulf"), results, wanted, strict=True):
        is_same = (got == want) & (np.signbit(got) == np.signbit(want))
        for at in np.flatnonzero(~(is_same | np.isnan(got) & np.isnan(want)))[:1]:
            failures.append(f"{target} {name} {wide} {what} [{at}]: {got[at]}, not {want[at]}")


def check_modes(target):
    kernel = Kernel(target)
    for wide, narrow in (("f32", "f16"), ("f32", "bf16"), ("f64", "f32")):
        near = rounded(random.normal(size=kernel.count) * 100, narrow)
        x = near + unit(near, narrow) * random.integers(0, 4, kernel.count) / 4 * np.sign(near)
        steps, value = x / unit(x, narrow), kernel.load(wide, x)
        modes = {"downward": np.floor(steps), "upward": np.ceil(steps)}
        modes |= {"toward_zero": np.trunc(steps), "to_nearest_even": np.rint(steps)}
        modes["to_nearest_away"] = np.trunc(steps + np.sign(x) / 2)
        for mode, whole in modes.items():
            result = kernel.emit(f"arith.truncf {value} {mode} : {wide} to {narrow}")
            kernel.expect(mode, result, narrow, whole * unit(x, narrow), given=[x])
    kernel.check()


for name in FORMATS:
    for target, wide in zip(next_targets(), ["f32", "f64"] * 4, strict=False):
        check_format(name, target, wide)
# These have instructions.
for target, names in zip(
    [TARGETS[0], TARGETS[3], TARGETS[4], TARGETS[5]],
    ["f8E4M3FNUZ f8E5M2FNUZ", "f8E4M3FN f8E5M2", "f8E4M3FN f8E5M2 f4E2M1FN", "f8E4M3FN"],
    strict=True,
):
    for name in names.split():
        check_format(name, target, "f32")
check_modes(next_targets()[0])
finish()
