# RUN: %python %s
"""Damaged instructions and objects end in a result, a fault or a message, and never in a crash."""

from harness import TARGETS
from stress import stress

for chip in TARGETS:
    counts = stress("operands", chip)
    assert min(counts["ran"], counts["illegal-instruction"], counts["unallocated-register"]) > 50

counts = stress("bytes", "gfx942")
assert min(counts["ran"], counts["refused"]) > 500
