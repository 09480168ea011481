# RUN: %python %s
"""The gpu dialect's ids and sizes, shuffles, rotations, broadcasts and dynamic shared memory."""

import itertools

import numpy as np
from kernels import (
    FLOATS,
    INTEGERS,
    TARGETS,
    Kernel,
    failures,
    finish,
    next_targets,
    random,
    random_values,
    run,
    spell,
)

TYPES = [(element, ()) for element in [*INTEGERS, *FLOATS]]
TYPES += [("f16", (3,)), ("i8", (5,)), ("i1", (4,)), ("f32", (4,)), ("f64", (2,)), ("bf16", (2,))]
TYPES += [("i24", (2,))]
TYPES = itertools.cycle(TYPES)


def load_next_type(k):
    element, shape = next(TYPES)
    values = random_values(element, (k.count, *shape))
    return k.load(element, values), values, element, spell(element, shape)


def get_lanes(k):
    """Each thread's lane, the thread in lane 0 of its wave, and the size of that wave."""
    thread, lanes = np.arange(k.count) % k.size, k.target[1]
    lane = thread % lanes
    return lane, np.arange(k.count) - lane, np.minimum(lanes, k.size - (thread - lane))


def expect_move(k, label, text, values, element, source, width):
    lane, first, present = get_lanes(k)
    is_valid = (lane < width) & (source >= 0) & (source < width)
    k.lines.append(f"{(moved := f'%moved{len(k.lines)}')}:2 = {text}")
    expected = values[np.clip(first + source, 0, k.count - 1)]
    # The value of a lane that does not exist must not reach memory.
    is_defined = is_valid & (source < present)
    k.lines.append(f"scf.if {k.load('i1', is_defined)} {{")
    k.expect(label, f"{moved}#0", element, expected, is_defined)
    k.lines.append("}")
    k.expect(f"validity of {label}", f"{moved}#1", "i1", is_valid)


def add_shuffle(k, mode, width, origin):
    x, values, element, type_ = load_next_type(k)
    lane = get_lanes(k)[0]
    if origin == "lane":
        offset = random.integers(0, width + 2, k.count)
        numbers = [k.load("i32", offset), k.load("i32", np.full(k.count, width))]
    else:
        offset = random.integers(0, width)
        numbers = [k.emit(f"arith.constant {n} : i32") for n in (offset, width)]
    if origin == "wave":
        loaded = k.load("i32", np.full(k.count, offset))
        numbers[0] = k.emit(f"gpu.subgroup_broadcast {loaded}, first_active_lane : i32")
    sources = {"xor": lane ^ offset, "up": lane - offset, "down": lane + offset}
    text = f"gpu.shuffle {mode} {x}, {', '.join(numbers)} : {type_}"
    source = sources.get(mode, 0 * lane + offset)
    expect_move(k, f"shuffle {mode} of width {width}", text, values, element, source, width)


def add_rotate(k, width):
    x, values, element, type_ = load_next_type(k)
    offset = random.integers(0, width)
    source = (get_lanes(k)[0] + offset) % width
    text = f"gpu.rotate {x}, {offset}, {width} : {type_}"
    expect_move(k, f"rotate of width {width}", text, values, element, source, width)


def add_broadcasts(k):
    lane, first, present = get_lanes(k)
    x, values, element, type_ = load_next_type(k)
    chosen = random.integers(present.min())
    number = k.emit(f"arith.constant {chosen} : i32")
    result = k.emit(f"gpu.subgroup_broadcast {x}, specific_lane {number} : {type_}")
    k.expect("broadcast of one lane", result, element, values[first + chosen])
    is_active = random.random(k.count) < 0.3
    k.lines.append(f"scf.if {k.load('i1', is_active)} {{")
    result = k.emit(f"gpu.subgroup_broadcast {x}, first_active_lane : {type_}")
    leaders = [start + is_active[start:].argmax() for start in first]
    k.expect("broadcast of the first lane", result, element, values[leaders], is_active)
    k.lines.append("}")


def add_broadcasts_in_arms(k):
    """Two arms that look alike still have their own lanes, in scf and in cf."""
    first = get_lanes(k)[1]
    side, values = random.random(k.count) < 0.5, random_values("i32", k.count)
    leaders = [
        start + (side[start:] == own).argmax() for start, own in zip(first, side, strict=True)
    ]
    condition, x = k.load("i1", side), k.load("i32", values)
    op = f"gpu.subgroup_broadcast {x}, first_active_lane : i32"
    arm = f"{{\n%r = {op}\nscf.yield %r : i32\n}}"
    structured = f"scf.if {condition} -> i32 {arm} else {arm}"
    unstructured = f"""scf.execute_region -> i32 {{
      cf.cond_br {condition}, ^left, ^right
    ^left:
      %left = {op}
      cf.br ^end(%left : i32)
    ^right:
      %right = {op}
      cf.br ^end(%right : i32)
    ^end(%r: i32):
      scf.yield %r : i32
    }}"""
    for text in (structured, unstructured):
        k.expect("broadcasts in two arms", k.emit(text), "i32", values[leaders])


def check_ids(target, block, grid, is_known):
    lanes, size = target[1], np.prod(block)
    places = np.indices([*grid[::-1], *block[::-1]]).reshape(6, -1)[::-1]
    thread = np.arange(places.shape[1]) % size
    ids = {"lane_id": thread % lanes, "subgroup_id : index": thread // lanes}
    ids |= {"subgroup_size : index": lanes, "num_subgroups : index": -(-size // lanes)}
    for index, axis in enumerate("xyz"):
        ids |= {f"thread_id {axis}": places[index], f"block_id {axis}": places[index + 3]}
        ids |= {f"block_dim {axis}": block[index], f"grid_dim {axis}": grid[index]}
        ids[f"global_id {axis}"] = places[index] + block[index] * places[index + 3]
    shape = [*grid[::-1], *block[::-1], len(ids)]
    out = f"memref<{'x'.join(map(str, shape))}xindex>"
    names = [f"{op} {axis}" for op in ("block_id", "thread_id") for axis in "zyx"]
    at = ", ".join(f"%v{list(ids).index(name)}" for name in names)
    lines = [f"%v{n} = gpu.{op}\n%c{n} = arith.constant {n} : index" for n, op in enumerate(ids)]
    lines += [f"memref.store %v{n}, %out[{at}, %c{n}] : {out}" for n in range(len(ids))]
    known = f"known_block_size = array<i32: {str(block)[1:-1]}>" if is_known else ""
    head = f"gpu.module @m {{ gpu.func @test(%out: {out}) kernel attributes {{{known}}} {{"
    source = "\n".join([head, *lines, "gpu.return } }"])
    (actual,) = run(source, target, [np.full((len(thread), len(ids)), -1)], grid, block)
    for column, (op, expected) in zip(actual.T, ids.items(), strict=True):
        if (column != expected).any():
            failures.append(f"{target}: gpu.{op} is wrong in a block of {block}")


def check_dynamic_shared_memory(target):
    source = """
!lds = memref<96xi32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
gpu.module @m {
  func.func @wait() {
    gpu.barrier
    return
  }
  gpu.func @test(%data: memref<96xi32>) workgroup(%fixed: !lds) kernel {
    %t = gpu.thread_id x
    %mirror = affine.apply affine_map<(t) -> (95 - t)>(%t)
    %start = arith.constant 16 : index
    %bytes = gpu.dynamic_shared_memory : !bytes
    %dynamic = memref.view %bytes[%start][] : !bytes to !lds
    %x = memref.load %data[%t] : memref<96xi32>
    %square = arith.muli %x, %x : i32
    memref.store %x, %fixed[%t] : !lds
    memref.store %square, %dynamic[%t] : !lds
    func.call @wait() : () -> ()
    %a = memref.load %fixed[%mirror] : !lds
    %b = memref.load %dynamic[%mirror] : !lds
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %data[%t] : memref<96xi32>
    gpu.return
  }
}"""
    data = np.arange(96, dtype=np.int32)
    (actual,) = run(source, target, [data], [1], [96], dynamic_lds=400)
    if (actual != (data + data * data)[::-1]).any():
        failures.append(f"{target}: dynamic shared memory is wrong")


# The block of 104 threads ends in a partial wave, which on gfx11 cannot swap its halves.
for index, target in enumerate(TARGETS):
    lanes = target[1]
    k = Kernel(target, (13, 4, 2), groups=1, is_size_known=index % 2)
    # An offset is a constant, one for the wave, or one for each lane.
    for mode, origin in itertools.product(
        ["xor", "up", "down", "idx"], ["constant", "wave", "lane"]
    ):
        add_shuffle(k, mode, lanes, origin)
        add_shuffle(k, mode, random.choice([1, 8, 20, lanes // 2, lanes - 9]), origin)
    for width in (2, 16, lanes):
        add_rotate(k, width)
        add_broadcasts(k)
    add_broadcasts_in_arms(k)
    k.check()
    check_ids(target, (5, 7, 3), (2, 3, 2), index % 2)
    check_ids(target, (64, 1, 2), (1, 2, 1), 1 - index % 2)
for target in next_targets():
    check_dynamic_shared_memory(target)
finish()
