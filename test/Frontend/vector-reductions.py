# RUN: %python %s
"""The vector dialect's reductions, of each kind and type, with and without masks."""

import numpy as np
from kernels import (
    FLOATS,
    REDUCTIONS,
    Kernel,
    combine,
    finish,
    next_targets,
    operands,
    random,
    reduce,
    signed,
    spell,
    wrap,
)

KERNELS = 15
CONTRACTIONS = [("mk", "kn", "mn"), ("km", "nk", "nm"), ("mk", "kn", "nm"), ("mk", "nk", "mn")]
CONTRACTIONS += [("mk", "k", "m"), ("k", "km", "m"), ("k", "k", ""), ("mk", "mk", "m")]
CONTRACTIONS += [("mk", "km", ""), ("mnk", "km", "nm")]
NARROWER = {"i16": "i4", "i32": "i8", "i64": "i32", "f32": "f16", "f64": "bf16"}


def choose(*choices):
    return choices[random.integers(len(choices))]


def load(k, kind, element, shape):
    values = operands(kind, element, (k.count, *shape), 6)
    return k.load(element, values), values


def emit_masked(k, text, shape, result, is_masked):
    """Returns the op's result, and the elements that take part."""
    if not is_masked:
        return k.emit(text), np.ones((k.count, *shape), bool)
    mask = random.random((k.count, *shape)) < 0.5
    name = k.load("i1", mask)
    return k.emit(f"vector.mask {name} {{ {text} }} : {spell('i1', shape)} -> {result}"), mask


def reduce_axes(kind, element, values, mask, axes, start):
    def gather(array):
        moved = np.moveaxis(array, [axis + 1 for axis in axes], range(len(axes)))
        return moved.reshape(-1, *start.shape)

    all_on = np.ones((1, *start.shape), bool)
    values = np.concatenate([start[None], gather(values)])
    return reduce(kind, element, values, np.concatenate([all_on, gather(mask)]))


def add_reduction(k, kind, element, is_masked):
    shape, has_start = (choose(1, 2, 3, 8),), choose(False, True)
    x, values = load(k, kind, element, shape)
    acc, start = load(k, kind, element, ())
    text = f"vector.reduction <{kind}>, {x}{f', {acc}' * has_start}"
    text += f" : {spell(element, shape)} into {element}"
    result, mask = emit_masked(k, text, shape, element, is_masked)
    label = f"reduction {kind} of {shape}, masked: {is_masked}, with a start: {has_start}"
    if has_start:
        k.expect(label, result, element, reduce_axes(kind, element, values, mask, [0], start))
    else:
        k.expect(label, result, element, reduce(kind, element, values.T, mask.T), mask.any(1))


def add_multi_reduction(k, kind, element):
    shape = choose((3,), (2, 3), (3, 1), (2, 1, 2), (2, 2, 2))
    axes = [axis for axis in range(len(shape)) if random.random() < 0.6]
    kept = tuple(size for axis, size in enumerate(shape) if axis not in axes)
    x, values = load(k, kind, element, shape)
    acc, start = load(k, kind, element, kept)
    text = f"vector.multi_reduction <{kind}>, {x}, {acc} {axes}"
    text += f" : {spell(element, shape)} to {spell(element, kept)}"
    result, mask = emit_masked(k, text, shape, spell(element, kept), choose(False, True))
    expected = reduce_axes(kind, element, values, mask, axes, start)
    k.expect(f"multi_reduction {kind} {axes} of {shape}", result, element, expected)


def add_scan(k, kind, element):
    shape, axis = choose(((4,), 0), ((2, 3), 0), ((2, 3), 1), ((1, 2), 0))
    kept, is_inclusive = shape[:axis] + shape[axis + 1 :], choose(False, True)
    x, values = load(k, kind, element, shape)
    first, start = load(k, kind, element, kept)
    start_type = spell(element, kept) if kept else f"vector<{element}>"
    if not kept:
        first = k.emit(f"vector.broadcast {first} : {element} to {start_type}")
    name = f"%scan{len(k.lines)}"
    k.lines.append(
        f"{name}:2 = vector.scan <{kind}>, {x}, {first} {{inclusive = {str(is_inclusive).lower()},"
        f" reduction_dim = {axis}}} : {spell(element, shape)}, {start_type}"
    )
    parts = list(np.moveaxis(values, axis + 1, 0))
    parts = parts if is_inclusive else [start, *parts[:-1]]
    for index in range(1, len(parts)):
        parts[index] = combine(kind, element, parts[index - 1], parts[index])
    label = f"scan {kind} along {axis} of {shape}, inclusive: {is_inclusive}"
    k.expect(label, f"{name}#0", element, np.stack(parts, axis + 1))
    if kept:
        k.expect(f"end of {label}", f"{name}#1", element, parts[-1])


def add_contract(k, kind, element):
    sizes = {"m": 2, "n": 2, "k": 3}
    left, right, out = choose(*CONTRACTIONS)
    # The factors may be narrower than the result.
    factor = choose(element, NARROWER.get(element, element))
    loops = [name for name in sizes if name in left + right]
    shapes = [tuple(sizes[name] for name in names) for names in (left, right, out, loops)]
    parts = list(zip([factor, factor, element], shapes, strict=False))
    # The products must be exact, and a zero among them could have either sign.
    (a, x), (b, y), (c, z) = (load(k, "mul", *part) for part in parts)
    if element not in FLOATS:
        x, y = (wrap(signed(values, factor), element) for values in (x, y))
    maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(m)})>" for m in (left, right, out)]
    roles = ['"parallel"' if name in out else '"reduction"' for name in loops]
    types = [spell(*part) for part in parts]
    text = f"vector.contract {{indexing_maps = [{', '.join(maps)}], kind = #vector.kind<{kind}>,"
    text += f" iterator_types = [{', '.join(roles)}]}} {a}, {b}, {c}"
    text += f" : {types[0]}, {types[1]} into {types[2]}"
    result, mask = emit_masked(k, text, shapes[3], types[2], choose(False, True))
    summed = "".join(name for name in loops if name not in out)
    products = np.einsum(f"t{left},t{right}->t{out}{summed}", x, y)
    if element not in FLOATS:
        products = wrap(products, element)
    mask = np.einsum(f"t{''.join(loops)}->t{out}{summed}", mask)
    expected = reduce_axes(kind, element, products, mask, range(len(out), len(loops)), z)
    k.expect(f"contract {kind} of {factor} {left},{right}->{out}", result, element, expected)


def add_outer_product(k, kind, element):
    (a, x), (b, y), (c, z) = (load(k, "mul", element, shape) for shape in [(2,), (3,), (2, 3)])
    text = f"vector.outerproduct {a}, {b}, {c} {{kind = #vector.kind<{kind}>}}"
    text += f" : {spell(element, (2,))}, {spell(element, (3,))}"
    result, mask = emit_masked(k, text, (2, 3), spell(element, (2, 3)), choose(False, True))
    products = combine("mul", element, x[:, :, None], y[:, None, :])
    expected = np.where(mask, combine(kind, element, products, z), z)
    k.expect(f"outerproduct {kind}", result, element, expected)


shuffled = random.permutation(REDUCTIONS)
for index in range(KERNELS):
    for target in next_targets():
        k = Kernel(target, groups=1)
        for kind, element in shuffled[index::KERNELS]:
            add_reduction(k, kind, element, is_masked=False)
            add_reduction(k, kind, element, is_masked=True)
            add_multi_reduction(k, kind, element)
            for add in (add_scan, add_contract, add_outer_product):
                add(k, kind, element)
        k.check()
finish()
