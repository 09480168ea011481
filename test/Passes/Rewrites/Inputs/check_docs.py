"""Runs the rewrite that each section of a page is named after on the section's example."""

import re
import subprocess
import sys
from pathlib import Path


def print_side(diff: str, sign: str, *passes: str) -> str:
    text = "\n".join(line[1:] for line in diff.splitlines() if line[0] in (" ", sign))
    return subprocess.check_output(["gcn-opt", *passes, "--gcn-check"], input=text, text=True)


for name, diff in re.findall(
    r"(?ms)^## (\S+).*?^```diff\n(.*?)^```", Path(sys.argv[1]).read_text()
):
    got, shown = print_side(diff, "-", f"--gcn-{name}"), print_side(diff, "+")
    assert got == shown, f"{name} gives\n{got}\nand the page shows\n{shown}"
    print(name, end=" ")
