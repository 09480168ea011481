"""Stops a compile at each stage, resumes from the file, and requires the same object each time."""

import argparse
import difflib
import subprocess
import sys

STAGES = "selected,selected_late,allocated_early,allocated,final"
# What to emit, and the tool that the file then passes through.
FORMS = {
    "text": ("gcn", []),
    "opt": ("gcn", ["gcn-opt"]),
    "generic": ("gcn", ["gcn-opt", "--mlir-print-op-generic", "--mlir-print-debuginfo"]),
    "bytecode": ("bytecode", []),
    "mir": ("mir", []),
}


def call(*command: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def describe(code: bytes) -> list[str]:
    dump = call("llvm-objdump", "--disassemble", "--reloc", "--syms", "-s", "-", stdin=code)
    return dump.decode().splitlines()


parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to gcnc.")
parser.add_argument("input")
parser.add_argument("--stages", default=STAGES)
parser.add_argument("--forms", default="text")
args, flags = parser.parse_known_args()
gcnc = ["gcnc", "-o", "-", *flags]

straight = call(*gcnc, args.input, "--emit=obj")
for stage in args.stages.split(","):
    for form in args.forms.split(","):
        kind, tool = FORMS[form]
        stopped = call(*gcnc, args.input, f"--stop-at={stage}", f"--emit={kind}")
        if tool:
            stopped = call(*tool, stdin=stopped)
        resumed = call(*gcnc, "-", "--emit=obj", "--verify", stdin=stopped)
        if resumed != straight:
            changes = difflib.unified_diff(describe(straight), describe(resumed), n=1)
            sys.exit("\n".join([f"resuming from {form} at {stage} changes the object", *changes]))
