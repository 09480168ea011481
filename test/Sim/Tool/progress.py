# RUN: %python %s
"""A long run shows its progress on a terminal."""

import os
import pty
import subprocess
import tempfile
from pathlib import Path

from assembly import build
from harness import write_launch
from tool import TARGET, VALUES

terminal, other_end = pty.openpty()
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "object").write_bytes(build("s_branch -1", TARGET))
    launch = write_launch(Path(folder), [VALUES, VALUES], block=32, grid=3)
    command = ["gcn-run", Path(folder, "object"), launch, f"--max-steps={10**10}"]
    with subprocess.Popen(command, stderr=other_end) as process:
        os.close(other_end)
        text = b""
        while b"instructions" not in text:
            text += os.read(terminal, 100)
        process.kill()
assert text.startswith(b"\rworkgroup 1 of 3, "), text
