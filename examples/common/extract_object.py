"""Usage: extract_object.py N. Copies the Nth gpu.object of the MLIR on standard input."""

import re
import sys

ESCAPE = re.compile(rb"\\([0-9A-F]{2}|\\)")

objects = re.findall(rb'#gpu\.object<.*?(?:bin|assembly) = "([^"]*)"', sys.stdin.buffer.read())
text = objects[int(sys.argv[1])]
sys.stdout.buffer.write(
    ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), text)
)
