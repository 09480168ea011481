"""Ten kernels of other kinds than those that the selector was tuned on. See kernels.py."""

import numpy as np
import triton
import triton.language as tl
from harness import BF16_ULP, F16_ULP, Buffer, Launch, encode, lay_out, normal, result, source
from triton import cdiv


def updated(before, after, dtype, **limits):
    initial, expected = (encode(lay_out(values, None, 0), dtype) for values in (before, after))
    return Buffer(dtype, initial, expected, **limits)


@triton.jit
def dropout(x, out, count, seed, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    keep = tl.randint(seed, i).to(tl.uint32) >= 0x40000000
    scaled = tl.load(x + i, mask=i < count) * 1.5
    tl.store(out + i, tl.where(keep, scaled, 0.0), mask=i < count)


def philox(seed, counter):
    word = np.uint64(0xFFFFFFFF)
    c = [counter.astype(np.uint64)] + [np.zeros(counter.shape, np.uint64)] * 3
    keys = [seed, 0]
    for _ in range(10):
        a, b = c[0] * np.uint64(0xD2511F53), c[2] * np.uint64(0xCD9E8D57)
        k = [np.uint64(key & 0xFFFFFFFF) for key in keys]
        shift = np.uint64(32)
        c = [(b >> shift) ^ c[1] ^ k[0], b & word, (a >> shift) ^ c[3] ^ k[1], a & word]
        keys = [keys[0] + 0x9E3779B9, keys[1] + 0xBB67AE85]
    return c[0]


def case_dropout(rng):
    x = normal(rng, 1500, "f16")
    out = np.where(philox(1234, np.arange(x.size)) >= 0x40000000, x * 1.5, 0)
    arguments = source(x, "f16"), result(out, "f16", rtol=F16_ULP), x.size, 1234
    return Launch(dropout, [cdiv(x.size, 512)], *arguments, BLOCK=512)


@triton.jit
def cross_entropy(logits, labels, loss, gradient, classes, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    c = tl.arange(0, BLOCK)
    v = tl.load(logits + row * classes + c, mask=c < classes, other=-float("inf"))
    top = tl.max(v, 0)
    total = top + tl.log(tl.sum(tl.exp(v - top), 0))
    label = tl.load(labels + row)
    slope = tl.zeros([BLOCK], tl.float32)
    own = 0.0
    if label >= 0:
        own = total - tl.load(logits + row * classes + label)
        slope = tl.exp(v - total) - tl.where(c == label, 1.0, 0.0)
    tl.store(loss + row, own)
    tl.store(gradient + row * classes + c, slope, mask=c < classes)


def case_cross_entropy(rng):
    rows, classes = 6, 333
    logits, labels = normal(rng, (rows, classes), "f32", std=3), rng.integers(0, classes, rows)
    labels[2] = -100
    total = np.log(np.exp(logits).sum(1))
    loss = np.where(labels >= 0, total - logits[np.arange(rows), labels], 0)
    slope = np.exp(logits - total[:, None]) - (np.arange(classes) == labels[:, None])
    return Launch(
        cross_entropy,
        [rows],
        source(logits, "f32", huge=True),
        source(labels, "i64"),
        result(loss, "f32", atol=1e-5),
        result(slope * (labels >= 0)[:, None], "f32", atol=2e-6),
        classes,
        BLOCK=512,
    )


@triton.jit
def sort_rows(x, out, WIDTH: tl.constexpr):
    i = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    tl.store(out + i, tl.sort(tl.load(x + i), descending=True))


def case_sort_rows(rng):
    x = normal(rng, (3, 256), "f32")
    arguments = source(x, "f32"), result(-np.sort(-x), "f32")
    return Launch(sort_rows, [3], *arguments, WIDTH=256, num_warps=2)


@triton.jit
def matmul_int8(a, b, out, depth, SIDE: tl.constexpr):
    m, n = tl.program_id(0) * SIDE + tl.arange(0, SIDE), tl.arange(0, SIDE)
    total = tl.zeros([SIDE, SIDE], tl.int32)
    for start in range(0, depth, SIDE):
        k = start + tl.arange(0, SIDE)
        left = tl.load(a + m[:, None] * depth + k[None, :])
        total += tl.dot(left, tl.load(b + k[:, None] * SIDE + n[None, :]))
    narrow = tl.minimum(tl.maximum((total + 256) >> 9, -128), 127).to(tl.int8)
    tl.store(out + m[:, None] * SIDE + n[None, :], narrow)


def case_matmul_int8(rng):
    a, b = rng.integers(-128, 128, (64, 96)), rng.integers(-128, 128, (96, 32))
    out = result(np.clip((a @ b + 256) >> 9, -128, 127), "i8", sentinel=-77)
    return Launch(matmul_int8, [2], source(a, "i8"), source(b, "i8"), out, 96, SIDE=32)


@triton.jit
def swiglu(x, gate, up, out, depth, SIDE: tl.constexpr):
    m, n = tl.arange(0, SIDE), tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    g = tl.zeros([SIDE, SIDE], tl.float32)
    u = tl.zeros([SIDE, SIDE], tl.float32)
    for start in range(0, depth, SIDE):
        k = start + tl.arange(0, SIDE)
        rows = tl.load(x + m[:, None] * depth + k[None, :])
        weights = n[:, None] * depth + k[None, :]
        g = tl.dot(rows, tl.trans(tl.load(gate + weights)), g)
        u = tl.dot(rows, tl.trans(tl.load(up + weights)), u)
    tl.store(out + m[:, None] * 2 * SIDE + n[None, :], (g * tl.sigmoid(g) * u).to(tl.bfloat16))


def case_swiglu(rng):
    x, gate, up = (normal(rng, (rows, 96), "bf16", std=0.4) for rows in (32, 64, 64))
    g = x @ gate.T
    out = result(g / (1 + np.exp(-g)) * (x @ up.T), "bf16", rtol=BF16_ULP, atol=1e-5)
    inputs = (source(values, "bf16") for values in (x, gate, up))
    return Launch(swiglu, [2], *inputs, out, 96, SIDE=32)


@triton.jit
def quantize_rows(x, out, scales, width, BLOCK: tl.constexpr):
    row, c = tl.program_id(0), tl.arange(0, BLOCK)
    v = tl.load(x + row * width + c, mask=c < width, other=0.0).to(tl.float32)
    scale = tl.div_rn(tl.max(tl.abs(v), 0), 127.0)
    steps = tl.floor(tl.div_rn(v, scale) + 0.5)
    tl.store(out + row * width + c, steps.to(tl.int8), mask=c < width)
    tl.store(scales + row, scale)


def case_quantize_rows(rng):
    x = normal(rng, (5, 400), "f16")
    scales = np.abs(x).max(1).astype(np.float32) / np.float32(127)
    steps = np.floor(x.astype(np.float32) / scales[:, None] + np.float32(0.5))
    outputs = result(steps, "i8", sentinel=-77), result(scales, "f32")
    return Launch(quantize_rows, [5], source(x, "f16"), *outputs, 400, BLOCK=512)


@triton.jit
def depthwise_conv(x, weights, out, height, width, BLOCK: tl.constexpr):
    channel, i = tl.program_id(1), tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row, column = i // width, i % width
    total = tl.zeros([BLOCK], tl.float32)
    for dy in tl.static_range(-1, 2):
        for dx in range(-1, 2):
            y, z = row + dy, column + dx
            inside = (y >= 0) & (y < height) & (z >= 0) & (z < width)
            v = tl.load(x + (channel * height + y) * width + z, mask=inside, other=0.0)
            total += v.to(tl.float32) * tl.load(weights + channel * 9 + dy * 3 + dx + 4)
    tl.store(out + channel * height * width + i, tl.maximum(total, 0.0), mask=row < height)


def case_depthwise_conv(rng):
    x, weights = normal(rng, (3, 13, 23), "f16"), normal(rng, (3, 3, 3), "f32")
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(x, [(0, 0), (1, 1), (1, 1)]), (3, 3), (1, 2)
    )
    out = result(np.maximum(np.einsum("cyxij,cij->cyx", windows, weights), 0), "f32", atol=1e-5)
    inputs = source(x, "f16", huge=True), source(weights, "f32")
    return Launch(depthwise_conv, [2, 3], *inputs, out, 13, 23, BLOCK=256)


@triton.jit
def adam(weights, slopes, mean, square, count, rate, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = i < count
    slope = tl.load(slopes + i, mask=live).to(tl.float64)
    m = 0.875 * tl.load(mean + i, mask=live) + 0.125 * slope
    v = 0.75 * tl.load(square + i, mask=live) + 0.25 * slope * slope
    step = rate * m / (tl.sqrt(v) + 0.0009765625)
    tl.store(weights + i, tl.load(weights + i, mask=live) - step, mask=live)
    tl.store(mean + i, m, mask=live)
    tl.store(square + i, v, mask=live)


def case_adam(rng):
    weights, mean = normal(rng, 700, "f32"), normal(rng, 700, "f32")
    slopes, square = normal(rng, 700, "bf16"), normal(rng, 700, "f16") ** 2
    m, v = 0.875 * mean + 0.125 * slopes, 0.75 * square + 0.25 * slopes**2
    limits = {"rtol": 3e-7, "atol": 3e-7}
    return Launch(
        adam,
        [3],
        updated(weights, weights - m / (np.sqrt(v) + 2**-10) / 64, "f32", **limits),
        source(slopes, "bf16"),
        updated(mean, m, "f32", **limits),
        updated(square, v, "f32", **limits),
        700,
        1 / 64,
        BLOCK=256,
    )


@triton.jit
def scatter_extremes(values, groups, most, sums, owners, count, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = i < count
    v, group = tl.load(values + i, mask=live), tl.load(groups + i, mask=live)
    tl.atomic_max(most + group, v, mask=live)
    tl.atomic_add(sums + group, (v * 8).to(tl.int64), mask=live, sem="relaxed")
    tl.atomic_cas(owners + tl.program_id(0), tl.program_id(0) % 2, 9)


def case_scatter_extremes(rng):
    values, groups = normal(rng, 600, "f32", -2.0), rng.integers(0, 40, 600)
    most, sums = np.full(40, -99.0), np.zeros(40, np.int64)
    np.maximum.at(most, groups, values)
    np.add.at(sums, groups, np.trunc(values * 8).astype(np.int64))
    return Launch(
        scatter_extremes,
        [3],
        source(values, "f32"),
        source(groups, "i32"),
        updated(np.full(40, -99.0), most, "f32"),
        updated(np.zeros(40), sums, "i64"),
        updated([0, 0, 0], [9, 0, 9], "i32"),
        600,
        BLOCK=256,
    )


@triton.jit
def greatest_divisor(a, b, out, count, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x, y = tl.load(a + i, mask=i < count, other=1), tl.load(b + i, mask=i < count, other=0)
    while tl.max((y != 0).to(tl.int32), 0) > 0:
        x, y = tl.where(y != 0, y, x), tl.where(y != 0, x % tl.where(y != 0, y, 1), y)
    tl.store(out + i, tl.abs(x), mask=i < count)


def case_greatest_divisor(rng):
    a, b = rng.integers(-(2**40), 2**40, (2, 300)) * rng.integers(1, 2**20, 300)
    arguments = source(a, "i64"), source(b, "i64"), result(np.gcd(a, b), "i64"), 300
    return Launch(greatest_divisor, [2], *arguments, BLOCK=256)
