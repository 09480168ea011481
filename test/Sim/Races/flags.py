# RUN: %python %s
"""Data handed over through atomics, with and without each part of the release and the acquire."""

from litmus import BARRIER, MODES, Litmus

STALE = "a stale vector cache"
UNFLUSHED = "lacks a write-back of L2, or the wait for it"
IN_FLIGHT = "may still be in flight"


def hand_over(who, flag, scope, release="release", prologue=""):
    """Where `who` is 0, the threads write and raise the flag. The others wait, and read."""
    giver = "%first" if who == "%group" else who
    return f"""
  {prologue}
  %other = xor i32 %first, 64
  %lane = and i32 %id, 63
  %slot = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %gives = icmp eq i32 {who}, 0
  br i1 %gives, label %give, label %poll
give:
  %is.first = icmp eq i32 {giver}, 0
  br i1 %is.first, label %write, label %end
write:
  store i32 %value, ptr addrspace(1) %slot
  store atomic i32 1, {flag} syncscope("{scope}") {release}, align 4
  br label %end
poll:
  %seen = load atomic i32, {flag} syncscope("{scope}") acquire, align 4
  %waits = icmp eq i32 %seen, 0
  br i1 %waits, label %poll, label %take
take:
  %got = load i32, ptr addrspace(1) %slot
  store i32 %got, ptr addrspace(1) %result
  br label %end
end:
"""


def last_one_sums(order, barrier=BARRIER):
    """One thread takes a ticket for its workgroup. The last one reads all, and resets the count."""
    return f"""
  %mine = getelementptr i32, ptr addrspace(1) %data, i32 %thread
  store i32 %value, ptr addrspace(1) %mine
  {barrier}
  %leads = icmp eq i32 %id, 0
  br i1 %leads, label %count, label %share
count:
  %ticket = atomicrmw add ptr addrspace(1) %flag, i32 1 syncscope("agent") {order}
  store i32 %ticket, ptr addrspace(3) @signal
  br label %share
share:
  {BARRIER}
  %place = load i32, ptr addrspace(3) @signal
  %is.last = icmp eq i32 %place, 15
  br i1 %is.last, label %sum, label %end
sum:
  %far = mul i32 %id, 16
  %theirs = getelementptr i32, ptr addrspace(1) %data, i32 %far
  %got = load i32, ptr addrspace(1) %theirs
  store i32 %got, ptr addrspace(1) %result
  store i32 0, ptr addrspace(1) %flag
  br label %end
end:
"""


def locked(lock, scope, order="acquire", prologue=""):
    """The first thread of each wave adds to a word under a spin lock."""
    return f"""
  {prologue}
  %leads = icmp eq i32 %id, %first
  br i1 %leads, label %spin, label %end
spin:
  %pair = cmpxchg {lock}, i32 0, i32 1 syncscope("{scope}") {order} monotonic
  %won = extractvalue {{i32, i1}} %pair, 1
  br i1 %won, label %inside, label %spin
inside:
  %zero = lshr i32 %id, 9
  %word = getelementptr i32, ptr addrspace(1) %data, i32 %zero
  %old = load i32, ptr addrspace(1) %word
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %word
  store atomic i32 0, {lock} syncscope("{scope}") release, align 4
  br label %end
end:
"""


GLOBAL = "ptr addrspace(1) %flag"
LDS = "ptr addrspace(3) @signal"
CLEAR = f"store i32 0, {LDS}" + BARRIER

for mode in MODES:
    has_several_l2s = mode.startswith(("gfx9", "gfx1250"))
    unreleased = UNFLUSHED if has_several_l2s else IN_FLIGHT

    # Between workgroups.
    kernel = Litmus.compile(hand_over("%group", GLOBAL, "agent"), mode, grid=3)
    kernel.passes()
    kernel.replace(r"\t\w+_inv.*").races(STALE)
    kernel.replace(r"(\ts_wait.*\n)+(?=\tglobal_store.*\n\ts_endpgm)").races(unreleased)
    if has_several_l2s:
        kernel.replace(r"(buffer_wbl2|global_wb).*").races(UNFLUSHED)
    if mode == "gfx1250":
        kernel.replace(r"s_wait_storecnt.*\n(?=\tglobal_wb)").races(UNFLUSHED)
        kernel.replace(r"(global_inv.*\n)\ts_wait_loadcnt.*", r"\1").races(STALE)
    if mode.startswith("gfx11"):
        kernel.replace("buffer_gl0_inv").races(STALE)
        kernel.replace("buffer_gl1_inv").races(STALE)
    else:
        narrower = kernel.replace(r"(_inv) (sc1|scope:SCOPE_DEV)", r"\1 NARROW")
        narrower.replace("NARROW", "sc0" if "gfx9" in mode else "scope:SCOPE_SE").races(STALE)
    Litmus.compile(hand_over("%group", GLOBAL, "workgroup"), mode, 2).races("another workgroup")
    Litmus.compile(locked(GLOBAL, "agent"), mode, grid=8).passes()
    Litmus.compile(locked(GLOBAL, "agent", "monotonic"), mode, grid=2).races(STALE)

    # Within one. The wave that polls runs first or last.
    for who in ("%first", "%other"):
        Litmus.compile(hand_over(who, GLOBAL, "workgroup"), mode).passes()
    Litmus.compile(locked(GLOBAL, "workgroup"), mode).passes()
    if "tgsplit" in mode:
        continue
    for who in ("%first", "%other"):
        Litmus.compile(hand_over(who, LDS, "workgroup", prologue=CLEAR), mode).passes()
    Litmus.compile(locked(LDS, "workgroup", prologue=CLEAR), mode).passes()
    if mode in ("gfx1100", "gfx1201", "gfx1250"):
        body = hand_over("%first", LDS, "workgroup", release="monotonic", prologue=CLEAR)
        Litmus.compile(body, mode).races(IN_FLIGHT)

    # A barrier passes one thread's release and acquire on to its workgroup.
    Litmus.compile(last_one_sums("acq_rel"), mode, grid=16).passes()
    Litmus.compile(last_one_sums("release"), mode, grid=16).races(STALE)
    Litmus.compile(last_one_sums("acq_rel", ""), mode, grid=16).races("no barrier or flag")
    if has_several_l2s:
        Litmus.compile(last_one_sums("acquire"), mode, grid=16).races(UNFLUSHED)
