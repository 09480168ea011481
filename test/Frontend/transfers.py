# RUN: %python %s
"""Transfers of any rank, order, mask and bounds, on memrefs of any shape and strides."""

import itertools

import numpy as np
from kernels import IS_THOROUGH, failures, finish, next_targets, random, run

SHAPE = (4, 5, 6)
VIEW = "memref<?x?x?xi32, strided<[?, ?, STEP], offset: ?>>"


def spell(shape, element):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>"


class Transfer:
    def __init__(self, is_read):
        rank = random.integers(1, 4)
        self.axes = list(random.permutation(3)[:rank])
        if is_read and rank > 1 and random.random() < 0.4:
            self.axes[random.integers(rank)] = None
        self.shape = random.integers(1, 5, rank)
        self.start = random.integers(0, 3, 3)
        # A mask has the memref's order of axes.
        self.real = sorted(axis for axis in self.axes if axis is not None)
        sizes = [self.shape[self.axes.index(axis)] for axis in self.real]
        self.mask = random.random(sizes) < 0.7
        self.masking = random.choice(["none", "operand", "region"])
        if self.masking == "none":
            self.mask[...] = True

    def places(self, extents):
        """For each element that takes part, its place in the vector and in the view."""
        for place in np.ndindex(*self.shape):
            step = {axis: at for axis, at in zip(self.axes, place, strict=True) if axis is not None}
            at = tuple(self.start[axis] + step.get(axis, 0) for axis in range(3))
            if self.mask[tuple(step[axis] for axis in self.real)] and all(np.less(at, extents)):
                yield place, at

    def write(self, op, extents, types, result):
        results = ", ".join("0" if axis is None else f"d{axis}" for axis in self.axes)
        fits = [
            axis is None or self.start[axis] + size <= extents[axis]
            for axis, size in zip(self.axes, self.shape, strict=True)
        ]
        attributes = f"permutation_map = affine_map<(d0, d1, d2) -> ({results})>, "
        attributes += f"in_bounds = {str([bool(one) for one in fits]).lower()}"
        mask = spell(self.mask.shape, "i1")
        indices = ", ".join(f"%c{at}" for at in self.start)
        text = op.replace("AT", indices) + ", %mask" * (self.masking == "operand")
        text += f" {{{attributes}}} : {types}"
        if self.masking == "region":
            text = f"vector.mask %mask {{ {text} }} : {mask}" + f" -> {result}" * bool(result)
        bits = self.mask.astype(int).tolist()
        return f"%mask = arith.constant dense<{bits}> : {mask}\n{'%v = ' * bool(result)}{text}"


def write_case(number, is_read):
    """Returns its code, and what its row of the output must hold."""
    transfer, step = Transfer(is_read), random.integers(1, 3)
    extents = (3, 4, 3)
    view = VIEW.replace("STEP", "1" if step == 1 else "?")
    vector, count = spell(transfer.shape, "i32"), np.prod(transfer.shape)
    flat, expected = spell([count], "i32"), np.full(SHAPE, -1)
    code = f"""%row = arith.constant {number} : index
      %start = affine.apply affine_map<(n) -> (n * 120 + 36)>(%row)
      %view = memref.reinterpret_cast {"%in" if is_read else "%out"} to
        offset: [{"%c36" if is_read else "%start"}], sizes: [%three, %four, %three],
        strides: [%c30, %c6, {"1" if step == 1 else "%c2"}] : !all to {view}
    """
    window = np.arange(120).reshape(SHAPE)[1:, 1:, ::step]
    if is_read:
        values = np.full(transfer.shape, -7)
        for place, at in transfer.places(extents):
            values[place] = window[at]
        expected.ravel()[:count] = values.ravel()
        op = "vector.transfer_read %view[AT], %pad"
        code += transfer.write(op, extents, f"{view}, {vector}", vector)
        code += f"""
          %flat = vector.shape_cast %v : {vector} to {flat}
          vector.store %flat, %out[%row, %c0] : !all, {flat}"""
    else:
        values = np.arange(count).reshape(transfer.shape)
        for place, at in transfer.places(extents):
            expected.ravel()[window[at]] = values[place]
        code += f"""%flat = vector.load %in[%c0, %c0] : !all, {flat}
          %v = vector.shape_cast %flat : {flat} to {vector}
        """
        code += transfer.write(
            "vector.transfer_write %v, %view[AT]", extents, f"{vector}, {view}", ""
        )
    return f"scf.execute_region {{ {code}\n scf.yield }}", expected.ravel()


for _, target in itertools.product(range(10 if IS_THOROUGH else 1), next_targets()):
    cases = [write_case(number, number % 2) for number in range(48)]
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 6, 30, 36))
    source = f"""!all = memref<48x120xi32>
      gpu.module @m {{ gpu.func @test(%in: !all, %out: !all) kernel {{
        {constants}
        %pad = arith.constant -7 : i32
        %word = memref.load %in[%c0, %c1] : !all
        %one = arith.index_cast %word : i32 to index
        %three = arith.addi %one, %c2 : index
        %four = arith.addi %three, %one : index
        {" ".join(code for code, _ in cases)}
        gpu.return
      }} }}"""
    arrays = [np.arange(48 * 120, dtype=np.int32), np.full(48 * 120, -1, np.int32)]
    rows = run(source, target, arrays, [1], [1])[1].reshape(48, 120)
    for (code, expected), row in zip(cases, rows, strict=True):
        if not np.array_equal(row, expected):
            failures.append(f"{target}: {code}\n{row}\n{expected}")
finish()
