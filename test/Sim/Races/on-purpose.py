# RUN: %python %s
"""Races that programs make on purpose, each beside the nearest one that is a fault."""

from harness import TARGETS
from litmus import BARRIER, Litmus

UNORDERED = "no barrier or flag orders them"
OPAQUE = 'call void asm sideeffect "", "~{memory}"()'


def store_and_read(value, pointer):
    return f"""
  %zero = lshr i32 %id, 9
  %word = getelementptr i32, {pointer}, i32 %zero
  store i32 {value}, {pointer.rsplit(" ", 1)[0]} %word
  {OPAQUE}
  %got = load i32, {pointer.rsplit(" ", 1)[0]} %word
  store i32 %got, ptr addrspace(1) %result
"""


def count(read, pointer, scope, prologue=""):
    return f"""
  {prologue}
  %old = atomicrmw add {pointer}, i32 1 syncscope("{scope}") monotonic
  %got = {read}
  store i32 %got, ptr addrspace(1) %result
"""


def beside_narrow_atomic(index):
    """The first wave updates half of a word, and the second stores to half `index`."""
    return f"""
  %updates = icmp eq i32 %first, 0
  br i1 %updates, label %update, label %other
update:
  %old = atomicrmw add ptr addrspace(1) %data, i16 257 syncscope("agent") monotonic, align 2
  br label %end
other:
  %half = getelementptr i16, ptr addrspace(1) %data, i32 {index}
  store i16 7, ptr addrspace(1) %half
  br label %end
end:
"""


DATA = "ptr addrspace(1) %data"
LDS = "ptr addrspace(3) @signal"
CLEAR = f"store i32 0, {LDS}" + BARRIER

for chip in TARGETS:
    # All writers store one value, and read it back.
    for pointer in (DATA, "ptr addrspace(3) @lds"):
        Litmus.compile(store_and_read(7, pointer), chip, grid=12).passes()
        Litmus.compile(store_and_read("%first", pointer), chip).races(UNORDERED)
    # The same value at last, but not at first.
    twice = f"""
  store i32 %first, {DATA}
  {OPAQUE}
  store i32 64, {DATA}
"""
    Litmus.compile(twice, chip).races(UNORDERED)

    # One wave reads the old value and stores the new, which the other stores too.
    for reader in (0, 64):
        look_first = f"""
  %looks = icmp eq i32 %first, {reader}
  br i1 %looks, label %look, label %write
look:
  %got = load i32, {DATA}
  store i32 %got, ptr addrspace(1) %result
  br label %write
write:
  store i32 7, {DATA}
"""
        Litmus.compile(look_first, chip).races(UNORDERED)

    # Relaxed atomics.
    relaxed = f'load atomic i32, {DATA} syncscope("agent") monotonic, align 4'
    Litmus.compile(count(relaxed, DATA, "agent"), chip, grid=3).passes()
    Litmus.compile(count(f"load i32, {DATA}", DATA, "agent"), chip, grid=3).races("an atomic")
    reset = f'store atomic i32 0, {DATA} syncscope("agent") monotonic, align 4'
    Litmus.compile(count(relaxed, DATA, "agent", reset), chip, grid=3).passes()
    relaxed = f'load atomic i32, {LDS} syncscope("workgroup") monotonic, align 4'
    Litmus.compile(count(relaxed, LDS, "workgroup", CLEAR), chip).passes()

    # A histogram in LDS needs its barriers.
    def histogram(before, after):
        return f"""
  %mine = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  store i32 0, ptr addrspace(3) %mine
  {BARRIER}
  store volatile i32 1, ptr addrspace(3) %mine
  {before}
  %partner = xor i32 %id, 64
  %bin = getelementptr i32, ptr addrspace(3) @lds, i32 %partner
  %old = atomicrmw add ptr addrspace(3) %bin, i32 1 syncscope("workgroup") monotonic
  {after}
  %got = load i32, ptr addrspace(3) %mine
  store i32 %got, ptr addrspace(1) %result
"""

    Litmus.compile(histogram(BARRIER, BARRIER), chip).passes()
    Litmus.compile(histogram(OPAQUE, BARRIER), chip).races(UNORDERED)
    Litmus.compile(histogram(BARRIER, OPAQUE), chip).races(UNORDERED)

    # A compare-and-swap loop starts from a plain load.
    nand = f'%old = atomicrmw nand {DATA}, i32 %value syncscope("agent") monotonic'
    Litmus.compile(nand, chip, grid=3).passes()

    # A narrow atomic rewrites the rest of its word.
    Litmus.compile(beside_narrow_atomic(1), chip).passes()
    if chip.startswith("gfx9"):
        Litmus.compile(beside_narrow_atomic(0), chip).races(UNORDERED)
