# RUN: %python %s
"""gpu.subgroup_reduce and gpu.all_reduce, in whole and partial waves and under divergence."""

import numpy as np
from kernels import REDUCTIONS, Kernel, finish, next_targets, operands, random, reduce, spell, wrap

# Each block, and whether the kernel declares it.
BLOCKS = [((64, 1, 1), True), ((20, 1, 1), False), ((5, 7, 3), False), ((96, 1, 1), True)]
BLOCKS += [((1, 1, 1), False), ((33, 1, 1), True), ((3, 16, 4), False), ((8, 1, 3), True)]
BLOCKS += [((128, 2, 1), False), ((2, 5, 29), True), ((32, 1, 1), True), ((40, 1, 1), False)]


def reduce_teams(kind, element, values, teams):
    """Gives each thread the result for the threads that have its number in `teams`."""
    _, team, sizes = np.unique(teams, return_inverse=True, return_counts=True)
    order = np.argsort(team, kind="stable")
    ranks = np.arange(sizes.max())[:, None]
    members = order[np.minimum(np.cumsum(sizes) - sizes + ranks, len(order) - 1)]
    mask = ranks < sizes
    mask = mask.reshape(mask.shape + (1,) * (values.ndim - 1))
    return reduce(kind, element, values[members], mask)[team]


def add_subgroup_reduce(k, kind, element):
    lanes = k.target[1]
    group, thread = np.divmod(np.arange(k.count), k.size)
    size, stride, cluster = lanes, 1, ""
    if random.random() < 0.4:
        size = 2 ** random.integers(0, lanes.bit_length())
        stride = 2 ** random.integers(0, int(lanes // size).bit_length())
        cluster = f"cluster(size = {size}, stride = {stride})"
    shape = [(), (), (), (2,), (3,)][random.integers(5)]
    values = operands(kind, element, (k.count, *shape), min(size, k.size) + 1)
    x, type_ = k.load(element, values), spell(element, shape)
    op = f"gpu.subgroup_reduce {kind} {x} {cluster} : ({type_}) -> {type_}"
    teams = group * 1024 + (thread & ~((size - 1) * stride))
    if random.random() < 0.5:
        result = k.emit(op)
    else:
        # Each arm reduces over its own lanes.
        side = random.random(k.count) < random.choice([0.1, 0.5])
        arm = f"{{\n%r = {op}\nscf.yield %r : {type_}\n}}"
        result = k.emit(f"scf.if {k.load('i1', side)} -> {type_} {arm} else {arm}")
        teams, cluster = teams * 2 + side, f"{cluster} in a branch"
    expected = reduce_teams(kind, element, values, teams)
    k.expect(f"subgroup_reduce {kind} {shape} {cluster}", result, element, expected)


def add_all_reduce(k, kind, element):
    values = operands(kind, element, (k.count,), k.size + 1)
    x = k.load(element, values)
    result = k.emit(f"gpu.all_reduce {kind} {x} uniform {{}} : ({element}) -> {element}")
    teams = np.arange(k.count) // k.size
    expected = reduce_teams(kind, element, values, teams)
    k.expect(f"all_reduce {kind}", result, element, expected)


def add_region_in_loop(k):
    """The first value that is not zero, from a region that branches and does not commute."""
    values = wrap(random.integers(0, 3, k.count), "i32")
    x = k.load("i32", values)
    zero, one, turns = (k.emit(f"arith.constant {n} : i32") for n in (0, 1, 3))
    result = k.emit(f"""scf.for %i = {zero} to {turns} step {one}
        iter_args(%sum = {zero}) -> i32 : i32 {{
      %own = arith.xori {x}, %i : i32
      %first = gpu.all_reduce %own uniform {{
      ^entry(%a: i32, %b: i32):
        %zero = arith.constant 0 : i32
        %isZero = arith.cmpi eq, %a, %zero : i32
        cf.cond_br %isZero, ^right, ^left
      ^left:
        gpu.yield %a : i32
      ^right:
        gpu.yield %b : i32
      }} : (i32) -> i32
      %next = arith.addi %sum, %first : i32
      scf.yield %next : i32
    }}""")
    rows = values.reshape(k.groups, k.size).tolist()
    sums = [sum(next((v ^ i for v in row if v ^ i), 0) for i in range(3)) for row in rows]
    k.expect("all_reduce with a region", result, "i32", np.repeat(sums, k.size))


def add_reduce_in_loop(k):
    """Lanes leave the loop one by one, and each keeps the sum of its own last turn."""
    turns, values = random.integers(1, 5, k.count), wrap(random.integers(0, 99, k.count), "i32")
    limit, x = k.load("i32", turns), k.load("i32", values)
    zero, one = (k.emit(f"arith.constant {n} : i32") for n in (0, 1))
    result = k.emit(f"""scf.for %i = {zero} to {limit} step {one}
        iter_args(%old = {zero}) -> i32 : i32 {{
      %sum = gpu.subgroup_reduce add {x} : (i32) -> i32
      scf.yield %sum : i32
    }}""")
    group, thread = np.divmod(np.arange(k.count), k.size)
    waves = group * 1024 + thread // k.target[1]
    sums = [
        values[(waves == wave) & (turns >= own)].sum()
        for wave, own in zip(waves, turns, strict=True)
    ]
    k.expect("subgroup_reduce in a loop", result, "i32", np.array(sums))


shuffled = random.permutation(REDUCTIONS)
for index, (block, is_known) in enumerate(BLOCKS):
    for target in next_targets():
        k = Kernel(target, block, is_size_known=is_known)
        for kind, element in shuffled[index :: len(BLOCKS)]:
            add_subgroup_reduce(k, kind, element)
            add_all_reduce(k, kind, element)
        add_region_in_loop(k)
        add_reduce_in_loop(k)
        k.check()

for target in next_targets():
    k = Kernel(target, (32, 32, 1), is_size_known=True)
    add_all_reduce(k, "add", "i64")
    k.check()
finish()
