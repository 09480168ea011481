"""Runs each case of an assembly file, and applies FileCheck to what gcn-run says of it.

A case starts with a line such as

    ; CASE gfx942 gfx1100:64 block=128 lds=16 --trace

where `all` stands for the five targets, and NAME=NUMBER sets the grid, the block or a resource of
assembly.make_kernel. Both buffers have 64 words, and the first counts up from 0. After gcn-run's
own output come its exit status and, if that is 0, the words of the second buffer.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from assembly import build
from harness import TARGETS, Target, call, write_launch


def run_case(header: str, body: str, target: Target, folder: Path) -> None:
    settings = {name: int(value) for name, value in re.findall(r" (\w+)=(\d+)", header)}
    arrays = [np.arange(64, dtype="u4"), np.zeros(64, "u4")]
    shape = settings.pop("block", target.lanes), settings.pop("grid", 1)
    launch = write_launch(folder, arrays, *shape)
    command = ["gcn-run", "-", str(launch), f"--save={folder}/saved"]
    done = subprocess.run(
        command + re.findall(r"--\S+", header),
        input=build(body, target, **settings),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output = done.stdout.decode() + f"exit status {done.returncode}\n"
    if not done.returncode:
        output += "out: " + " ".join(map(str, np.load(folder / "saved/arg1.npy"))) + "\n"
    (folder / "checks").write_text(body)
    print(f"{header} on {target}:\n{output}")
    call("FileCheck", folder / "checks", stdin=output.encode())


def main() -> None:
    cases = re.split(r"(?m)^; CASE", Path(sys.argv[1]).read_text())[1:]
    assert cases, "the file has no case"
    for case in cases:
        header, body = case.split("\n", 1)
        names = TARGETS if "all" in header.split() else re.findall(r"gfx\S+", header)
        assert names, "a case has no target"
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                run_case(header, body, Target.parse(name), Path(folder))


if __name__ == "__main__":
    main()
