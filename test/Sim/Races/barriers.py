# RUN: %python %s
"""Waves of one workgroup exchange data at a barrier, with and without each part of it."""

from litmus import BARRIER, MODES, Litmus

UNORDERED = "no barrier or flag orders them"
BARRIERS = r"s_barrier.*"
BARE_BARRIER = """
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("wavefront") acquire
"""


def exchange(space, between, afterwards=""):
    array = "@lds" if space == 3 else "%data"
    return f"""
  %partner = xor i32 %id, 64
  %mine = getelementptr i32, ptr addrspace({space}) {array}, i32 %id
  %theirs = getelementptr i32, ptr addrspace({space}) {array}, i32 %partner
  store i32 %value, ptr addrspace({space}) %mine
  {between}
  %got = load i32, ptr addrspace({space}) %theirs
  {afterwards}
  store i32 %got, ptr addrspace(1) %result
"""


for mode in MODES:
    spans_units = mode in ("gfx942+tgsplit", "gfx1100", "gfx1201")

    # Global memory. A workgroup on one compute unit has one queue, except on gfx1250.
    kernel = Litmus.compile(exchange(1, BARRIER), mode)
    kernel.passes()
    kernel.replace(BARRIERS).races(UNORDERED)
    bare = Litmus.compile(exchange(1, BARE_BARRIER), mode)
    if spans_units or mode == "gfx1250":
        bare.races("may still be in flight")
    else:
        bare.passes()
    if spans_units:
        kernel.replace(r"(buffer_inv|buffer_gl0_inv|global_inv).*").races("a stale vector cache")
        # An invalidation before the barrier comes too early.
        early = kernel.replace(r"((?:\ts_barrier.*\n)+)(\t\w+_inv.*\n)", r"\2\1")
        early.races("a stale vector cache")

    if "tgsplit" in mode:
        continue

    # LDS: a read after a write, and a write after a read.
    kernel = Litmus.compile(exchange(3, BARRIER), mode)
    kernel.passes()
    kernel.replace(BARRIERS).races(UNORDERED)
    Litmus.compile(exchange(3, BARE_BARRIER), mode).races("may still be in flight")
    overwrite = "store volatile i32 0, ptr addrspace(3) %mine"
    Litmus.compile(exchange(3, BARRIER, BARRIER + overwrite), mode).passes()
    Litmus.compile(exchange(3, BARRIER, overwrite), mode).races(UNORDERED)
    Litmus.compile(exchange(3, BARRIER, BARE_BARRIER + overwrite), mode).races(
        "races with a read by another wave: that one may still be in flight"
    )

# A barrier does nothing for two workgroups.
for mode in MODES:
    Litmus.compile(exchange(1, BARRIER), mode, grid=2).races("by another workgroup: " + UNORDERED)
