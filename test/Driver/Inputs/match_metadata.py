"""Compares a JSON report with the metadata of its code object, which has one kernel."""

import json
import re
import subprocess
import sys
from pathlib import Path

report, code = sys.argv[1:]
(kernel,) = (one for one in json.loads(Path(report).read_text())["functions"] if one["kernel"])
notes = subprocess.check_output(["llvm-readelf", "--notes", code], text=True)
metadata = {"agpr_count": 0} | {key: int(n) for key, n in re.findall(r"\.(\w+): +(\d+)\n", notes)}

# The metadata counts AGPRs among the VGPRs, from the next multiple of four on.
vgprs, agprs = kernel["vgprs"], kernel["agprs"]
reported = {
    "sgpr_count": kernel["sgprs"],
    "vgpr_count": -(-vgprs // 4) * 4 + agprs if agprs else vgprs,
    "agpr_count": agprs,
    "sgpr_spill_count": kernel["spilled_sgprs"],
    "vgpr_spill_count": kernel["spilled_vgprs"],
    "private_segment_fixed_size": kernel["scratch"],
    "group_segment_fixed_size": kernel["lds"],
}
wrong = {key: (n, metadata[key]) for key, n in reported.items() if n != metadata[key]}
assert not wrong, f"report and metadata differ: {wrong}"
