"""Compiles each case of a file with llc and with gcnc, and runs both objects.

A case begins with `=== NAME CHIP...`, and the rest is Machine IR with physical registers, whose
order is kept. `A :: B` puts two instructions side by side, so that they can issue as one. It starts
with the lane's number in v0, the same times four in v40, and the two buffers of run_kernel.py in
s[4:5] and s[6:7]. What it leaves in v1 is the output. Lines that begin with `;` are skipped.

Prints gcnc's code for the case, the kinds of fault that gcn-run finds in each object, and the output.
"""

import re
import subprocess
import sys
from pathlib import Path

RUN_KERNEL = Path(__file__).parents[2] / "Inputs" / "run_kernel.py"
KERNEL = """--- |
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {{ ret void }}
  attributes #0 = {{ "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id"
    "amdgpu-no-flat-scratch-init" "amdgpu-no-implicitarg-ptr" "amdgpu-no-workitem-id-y"
    "amdgpu-no-workitem-id-z" "amdgpu-lds-size"="256" "amdgpu-flat-work-group-size"="1,256" }}
...
---
name: test
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: true
  ldsSize: 256
  argumentInfo: {{kernargSegmentPtr: {{reg: $sgpr0_sgpr1}}, workItemIDX: {{reg: $vgpr0}}}}
body: |
  bb.0:
    liveins: $sgpr0_sgpr1, $vgpr0
{body}
...
"""
BEFORE = [
    "s[4:7] = S_LOAD_DWORDX4_IMM s[0:1], 0, 0 :: (load (s128), addrspace 4)",
    "v40 = V_LSHLREV_B32_e32 2, v0",
]
AFTER = ["S_NOP 0", "GLOBAL_STORE_DWORD_SADDR v40, v1, s[6:7], 0, 0", "S_ENDPGM 0"]


def spell(registers: re.Match[str]) -> str:
    bank, first = registers[1], int(registers[2] or registers[3])
    return "$" + "_".join(f"{bank}gpr{n}" for n in range(first, int(registers[4] or first) + 1))


def expand(line: str) -> list[str]:
    if line.startswith("bb."):
        return ["  " + line]
    line = re.sub(r"\b([sva])(?:(\d+)|\[(\d+):(\d+)\])(?![\w)])", spell, line)
    result = []
    for half in re.split(r" :: (?!\()", line):
        instruction, mark, memory = half.partition(" :: ")
        result.append(f"    {instruction}{implicit(instruction)}{mark}{memory}")
    keeps_order = not re.match("S_(C?BRANCH|ENDPGM)|liveins|successors", line)
    return result + ["    SCHED_BARRIER 0"] * keeps_order


def implicit(instruction: str) -> str:
    """The implicit operands that LLVM's parser insists on, where the case does not give them."""
    if "implicit" in instruction or not re.search(r"\b(V|DS|GLOBAL|BUFFER)_", instruction):
        return ""
    is_float = re.search(r"\bV_(?!WMMA)\w*_F(16|32|64)|V_MFMA", instruction)
    return ", implicit $mode" * bool(is_float) + ", implicit $exec"


def call(command: list[str], stdin: bytes) -> bytes:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def run(code: bytes) -> str:
    result = subprocess.run([sys.executable, RUN_KERNEL], input=code, capture_output=True)
    faults = sorted(set(re.findall(r"fault: ([\w-]+)", result.stderr.decode())))
    return " ".join(faults) or (result.stdout or result.stderr).decode().strip()


text = re.sub(r"(?m)^;.*\n", "", Path(sys.argv[1]).read_text())
for case in text.split("=== ")[1:]:
    head, *lines = filter(None, map(str.strip, case.splitlines()))
    name, *chips = head.split()
    body = "\n".join(part for line in BEFORE + lines + AFTER for part in expand(line))
    source = KERNEL.format(body=body).encode()
    for chip in chips:
        llc = ["llc", "-x=mir", f"-mcpu={chip}", "-start-before=postrapseudos", "-filetype=obj"]
        gcnc = ["gcnc", "-", f"--mcpu={chip}", "--start-at=allocated", "--verify", "-o", "-"]
        ours = call(gcnc, source)
        print(f"case {name} on {chip}")
        listing = call(["llvm-objdump", "-d", "-"], ours).decode().split("s_endpgm")[0]
        for instruction in re.findall(r"(?m)^\t(.*?)\s*//", listing):
            if not instruction.startswith("s_delay_alu"):
                print(instruction)
        print("llc:", run(call(["ld.lld", "-shared", "/dev/stdin", "-o", "-"], call(llc, source))))
        print("gcnc:", run(ours))
