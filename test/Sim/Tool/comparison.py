# RUN: %python %s
"""What counts as a match, and how a mismatch is shown."""

import numpy as np
from tool import INPUT, OUTPUT, VALUES, expect, npy

wrong = VALUES.copy()
wrong[1, 2] = 10.5
files = {"want.npy": npy(wrong)}
expect(
    1,
    "mismatch: argument 1, out.npy: 1 of 32 elements differ\n"
    "  [1, 2]: got 10 (0x41200000), expected 10.5 (0x41280000)\n",
    files,
)
for status, tolerance in [(0, {"atol": 0.5}), (1, {"atol": 0.49}), (0, {"rtol": 0.048})]:
    expect(status, "", files, args=[INPUT, OUTPUT | tolerance])
expect(1, "out.npy, must stay unchanged: 31 of 32", args=[INPUT, {"buffer": "out.npy"}])

nans = np.full_like(VALUES, np.nan)
expect(0, "", {"in.npy": npy(nans), "want.npy": npy(-nans)})
expect(1, "got nan", {"in.npy": npy(nans)}, args=[INPUT, OUTPUT | {"atol": 1e30}])

# The order in which a file stores its bytes and its axes makes no difference.
expect(0, "", {"in.npy": npy(VALUES.astype(">f4"))})
expect(0, "", {"in.npy": npy(np.asfortranarray(VALUES))})

# These are 1 and the next bf16 after it.
halves = np.full(64, 0x3F80, "u2")
files = {"in.npy": npy(halves), "out.npy": npy(0 * halves), "want.npy": npy(halves + 1)}
expect(0, "", files, args=[INPUT, OUTPUT | {"dtype": "bf16", "atol": 0.01}])
expect(1, "64 of 64", files, args=[INPUT, OUTPUT | {"atol": 0.01}])
