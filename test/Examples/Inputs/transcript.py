"""Usage: transcript.py PAGE EXAMPLES

Runs the commands of the page's `console` blocks in one shell. Each other line must be printed.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

page, examples = sys.argv[1:]
lines = "".join(re.findall(r"(?s)```console\n(.*?)```", Path(page).read_text())).splitlines()
script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
shown = [line.strip() for line in lines if not line.startswith("$ ")]
environment = {**os.environ, "examples": examples, "python": sys.executable}
output = subprocess.check_output(["bash", "-ec", script], env=environment, text=True)
printed = iter(line.strip() for line in output.splitlines())
assert shown
for line in shown:
    assert line in printed, f"'{line}' is not in its place in:\n{output}"
