"""Checks that a page shows the real output of each pass that changes its kernel.

Usage: walk_through.py PAGE [--update]

The kernel is the page's first block of LLVM IR. A listing follows a comment `<!-- PASS -->`.
"""

import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1])
text = page.read_text()
kernel = re.search(r"(?s)```llvm\n(.*?)```", text)[1]


def gcnc(*flags):
    command = ["gcnc", "-", "--mcpu=gfx942", *flags]
    return subprocess.run(command, input=kernel, capture_output=True, text=True, check=True)


def shorten(function):
    """The body, without the facts about accesses."""
    lines = re.findall(r"(?m)^  ((?:%|gcn\.).*)", function)
    return "".join(re.sub(r" memory\(.*?\)(?= : |$)", "", line) + "\n" for line in lines)


dumps = gcnc(
    "-o", "/dev/null", "--mlir-print-ir-before=gcn-same-val-zero", "--mlir-print-ir-after-all"
)
listings = {"pipeline": gcnc("--print-pipeline").stdout}
last = None
for name, function in re.findall(r"(?s)IR Dump \w+ \w+ \((\S+)\)[^\n]*\n(.*?\n})", dumps.stderr):
    if shorten(function) != last:
        listings[name if last else "input"] = last = shorten(function)
assembly = gcnc("--emit=asm").stdout.split("s_endpgm")[0] + "s_endpgm"
listings["assembly"] = "".join(line + "\n" for line in re.findall(r"(?m)^\t([a-z].*)", assembly))

BLOCK = r"(?s)<!-- (\S+) -->\n```(\w*)\n.*?```"
shown = [name for name, _ in re.findall(BLOCK, text)]
assert shown == list(listings), f"the page shows {shown}, and not {list(listings)}"
real = re.sub(BLOCK, lambda at: f"<!-- {at[1]} -->\n```{at[2]}\n{listings[at[1]]}```", text)
if "--update" in sys.argv:
    page.write_text(real)
else:
    assert real == text, "the listings are out of date; run this with --update"
