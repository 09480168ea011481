"""Each constraint, once where it holds and once where it does not."""

# RUN: %python %s %S/Inputs/kernel.mlir %t

import json
import subprocess
import sys
from pathlib import Path

MATCH = """
  let shift = op<gcn.v_lshlrev_b32_e64>(x: Value);
  let amount = Immediate(shift, 'src0');
  let sum = op<gcn.v_add_u32_e64>(shift.0, x);
  let last = op<gcn.v_add_u32_e64>(sum.0, three: Value);
  let clamp = Modifier(last, 'clamp');
"""
CASES = [
    ("InBank(x, 'vgpr')", "InBank(x, 'sgpr')"),
    ("InBank(three, 'sgpr')", "InBank(three, 'agpr')"),
    ("InClass(three, 'sreg_32')", "InClass(x, 'sreg_32')"),
    ("HasOneUse(sum.0)", "HasOneUse(x)"),
    ("HasImmediate(shift, 'src0', attr<\"3\">)", "HasImmediate(shift, 'src0', attr<\"2\">)"),
    ("IsConstant(three, amount)", "IsConstant(three, clamp)"),
    ('IsConstant(three, attr<"3 : i32">)', 'IsConstant(three, attr<"3.0 : f32">)'),
    ("let k = Constant(three)", "let k = Constant(x)"),
    ("HasModifier(sum, 'clamp', attr<\"0\">)", "HasModifier(sum, 'clamp', attr<\"true\">)"),
    ("HasFlag(shift, 'nuw')", "HasFlag(shift, 'nsw')"),
    ("HasFeature(sum, 'gfx90a-insts')", "HasFeature(sum, 'gfx11-insts')"),
    ("not HasOneUse(x)", "not HasOneUse(sum.0)"),
]


def count_firings(kernel, constraint):
    text = f"Pattern P {{ {MATCH} {constraint}; replace last with x; }}"
    parts = text.split("'")
    parts[1::2] = [f'attr<"\\"{name}\\"">' for name in parts[1::2]]
    patterns, report = Path(f"{sys.argv[2]}.pdll"), Path(f"{sys.argv[2]}.json")
    patterns.write_text('#include "gcn/Patterns.pdll"\n' + "".join(parts))
    flags = ["--mcpu=gfx942", "--stop-at=selected", f"--patterns={patterns}", f"--report={report}"]
    subprocess.run(["gcnc", "-", *flags, "-o", "/dev/null"], input=kernel, text=True, check=True)
    return json.loads(report.read_text())["functions"][0]["rewrites"]["P"]["fired"]


kernel = Path(sys.argv[1]).read_text()
for holds, fails in CASES:
    assert count_firings(kernel, holds) == 1, holds
    assert count_firings(kernel, fails) == 0, fails

masked = kernel.replace("  %three =", "  gcn.s_mov_b64 1 : exec\n  %three =")
assert count_firings(masked, "SameLanes(sum, shift)") == 1
assert count_firings(masked, "SameLanes(sum, last)") == 0
