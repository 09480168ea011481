# RUN: %python %s
"""Deleting one memory wait, or all of them, from llc's assembly is a fault."""

import re

import numpy as np
from harness import LLC_HAZARDS, TARGETS, Target, assemble, llc, run

REVERSE = """
@lds = internal addrspace(3) global [32 x i32] poison
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %value = load i32, ptr addrspace(1) %from
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  store i32 %value, ptr addrspace(3) %own
  fence syncscope("wavefront") acq_rel
  %mirror = xor i32 %id, 31
  %other = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror
  %result = load i32, ptr addrspace(3) %other
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}
"""
WAIT = re.compile(r"(?m)^\s*s_wait(cnt |_loadcnt|_dscnt|_kmcnt).*")
ARRAYS = [np.arange(32, dtype="u4"), np.zeros(32, "u4")]


def find_fault(text: str, target: Target) -> str:
    try:
        result = run(assemble(text, target), ARRAYS, 32, LLC_HAZARDS)[1]
    except RuntimeError as error:
        return str(error)
    assert (result == ARRAYS[0][::-1]).all()
    return ""


for target in map(Target.parse, TARGETS):
    text = llc(REVERSE, target).decode()
    assert not find_fault(text, target)
    # The kernel's arguments, its global load and its LDS load each have one wait.
    waits = list(WAIT.finditer(text))
    assert len(waits) == 3, text
    variants = [text[: wait.start()] + text[wait.end() :] for wait in waits]
    for variant in [*variants, WAIT.sub("", text)]:
        assert "exited 1: gcn-run: fault: missing-wait" in find_fault(variant, target), variant
