# REQUIRES: device-libs
# RUN: %python %s %device-libs
"""Each function of the device libraries that the chip can run is native, images aside."""

import json
import re
import sys
import tempfile
from pathlib import Path

from harness import call

# Images, and what llc cannot compile either.
LEFT_OUT = r"__ockl_image_|__llvm_amdgcn_image_|__ocml_native_(sin|cos|exp|log)\w*_f64"
# These versions of the libraries expect instructions that gfx11 has dropped.
LACKING = {"gfx1100": ["__ockl_dm_alloc", "__ockl_sdot2", "__ockl_udot2"]}
CONSTANTS = {"gfx942": (9402, 1), "gfx1100": (11000, 0)}


def prepare(library, chip):
    """Exports each function, and settles its tests of the target."""
    text = call("llvm-dis", library, "-o", "-").decode()
    text = re.sub(rf"^define linkonce_odr (?!.*@({LEFT_OUT}))", "define ", text, flags=re.MULTILINE)
    version, is_wide = CONSTANTS[chip]
    values = {"ISA_version": version, "wavefrontsize64": is_wide, "ABI_version": 500}
    text = re.sub(
        r"^@__oclc_(\w+) = external .*constant (i\d+).*",
        lambda m: f"@__oclc_{m[1]} = internal addrspace(4) constant {m[2]} {values.get(m[1], 0)}",
        text,
        flags=re.MULTILINE,
    )
    passes = "-passes=function(sccp,simplifycfg),globaldce"
    return call("opt", f"-mcpu={chip}", passes, stdin=text.encode())


for chip in CONSTANTS:
    for name in ("ocml", "ockl"):
        with tempfile.NamedTemporaryFile(suffix=".json") as report:
            flags = [f"--mcpu={chip}", "--emit=obj", f"--report={report.name}", "-o", "-"]
            call("gcnc", "-", *flags, stdin=prepare(Path(sys.argv[1], f"{name}.bc"), chip))
            functions = json.loads(Path(report.name).read_text())["functions"]
        others = [one for one in functions if (one["isel"], one["regalloc"]) != ("native",) * 2]
        others = [one for one in others if one["name"] not in LACKING.get(chip, [])]
        print(chip, name, len(functions), "functions")
        assert len(functions) > 150 and not others, [
            (one["name"], one.get("isel_reason"), one.get("regalloc_reason")) for one in others
        ]
