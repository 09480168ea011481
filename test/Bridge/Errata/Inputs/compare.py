"""Compiles each case of a file with llc and with gcnc, and runs both objects.

A case begins with `=== NAME CHIP...`, and the rest is Machine IR with physical registers, whose
order is kept. It starts with the lane's number modulo 32 in v0, the same times four in v40, and
the two buffers of run_kernel.py in s[4:5] and s[6:7]. What it leaves in v1 is the output.

    A :: B    side by side, so that they can issue as one
    JOIN A    two paths meet here: the wave takes the short one, and LLVM looks along the long
              one, which also has A, or else a `v_nop`

Each chip's result goes through FileCheck, against the `; CHECK` lines of its case: gcnc's code,
then after `llc:` and `gcnc:` what gcn-run objects to, or else the output.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

RUN_KERNEL = Path(__file__).parents[3] / "Inputs" / "run_kernel.py"
KERNEL = """--- |
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {{ ret void }}
  attributes #0 = {{ "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id"
    "amdgpu-no-flat-scratch-init" "amdgpu-no-implicitarg-ptr" "amdgpu-no-workitem-id-y"
    "amdgpu-no-workitem-id-z" "amdgpu-flat-work-group-size"="1,256" }}
...
---
name: test
tracksRegLiveness: true
machineFunctionInfo:
  isEntryFunction: true
  argumentInfo: {{kernargSegmentPtr: {{reg: $sgpr0_sgpr1}}, workItemIDX: {{reg: $vgpr0}}}}
body: |
{body}
...
"""
BEFORE = [
    "s[4:7] = S_LOAD_DWORDX4_IMM s[0:1], 0, 0 :: (load (s128), addrspace 4)",
    "v0 = V_AND_B32_e32 31, v0",
    "v40 = V_LSHLREV_B32_e32 2, v0",
]
AFTER = ["GLOBAL_STORE_DWORD_SADDR v40, v1, s[6:7], 0, 0", "S_ENDPGM 0"]
REGISTER = r"\b([sva])(?:(\d+)|\[(\d+):(\d+)\])(?![\w)])"


def spell(registers):
    bank, first = registers[1], int(registers[2] or registers[3])
    return "$" + "_".join(f"{bank}gpr{n}" for n in range(first, int(registers[4] or first) + 1))


def implicit(instruction):
    """The implicit and memory operands, where the case does not give them."""
    if "implicit" in instruction or not re.search(r"\b(V|GLOBAL|BUFFER)_", instruction):
        return ""
    if access := re.search("(?:GLOBAL|BUFFER)_(LOAD|STORE)_DWORD", instruction):
        return f", implicit $exec :: ({access[1].lower()} unknown-size, align 4, addrspace 1)"
    is_float = re.search(r"\bV_(?!WMMA)\w*_F(16|32|64)|V_MFMA", instruction)
    return ", implicit $mode" * bool(is_float) + ", implicit $exec"


def block(number, earlier, lines, end=()):
    """What the `earlier` lines write is live in it."""
    live = ["s[0:1]", "v0"] + [
        line.split(" = ")[0].split()[-1] for line in earlier if " = " in line
    ]
    text = [f"liveins: {', '.join(dict.fromkeys(live))}"]
    for line in lines:
        for half in re.split(r" :: (?!\()", line):
            text.append(half + implicit(half))
        text.append("SCHED_BARRIER 0")
    return f"  bb.{number}:\n" + "".join(
        f"    {re.sub(REGISTER, spell, line)}\n" for line in [*text, *end]
    )


def write_kernel(lines):
    lines = [*BEFORE, *lines, AFTER[0]]
    join = next((line for line in lines if line.startswith("JOIN")), None)
    if not join:
        return KERNEL.format(body=block(0, [], lines, AFTER[1:]))
    above, below = lines[: lines.index(join)], lines[lines.index(join) + 1 :]
    never = "S_CMP_EQ_U32 0, 1, implicit-def $scc"
    blocks = [
        block(0, [], [], ["S_BRANCH %bb.2"]),
        block(
            1,
            above,
            [join.removeprefix("JOIN").strip() or "V_NOP_e32 implicit $exec"],
            ["S_BRANCH %bb.3"],
        ),
        block(2, [], [never, *above], ["S_CBRANCH_SCC1 %bb.1, implicit $scc"]),
        block(3, above, below, AFTER[1:]),
    ]
    return KERNEL.format(body="".join(blocks))


def call(command, stdin):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def run(code, chip):
    one_wave = f"--threads={64 if chip.startswith('gfx9') else 32}"
    result = subprocess.run([sys.executable, RUN_KERNEL, one_wave], input=code, capture_output=True)
    faults = re.findall(r"(?m)fault: ([\w-]+): .*?(?:\[([\w-]+)\].*)?$", result.stderr.decode())
    names = sorted({rule or kind for kind, rule in faults})
    return " ".join(names) or (result.stdout or result.stderr).decode().strip()


def compare(source, chip):
    cpu = chip.partition(":")[0]
    llc = ["llc", "-x=mir", f"-mcpu={cpu}", "-start-before=postrapseudos", "-filetype=obj"]
    llc += ["-mattr=+xnack"] * chip.endswith(":xnack+")
    wide = ["-mattr=+wavefrontsize64"] * chip.endswith(":64")
    theirs = call(["ld.lld", "-shared", "/dev/stdin", "-o", "-"], call(llc + wide, source))
    gcnc = ["gcnc", "-", f"--mcpu={chip.removesuffix(':64')}", "--start-at=allocated", "--verify"]
    ours = call([*gcnc, *wide, "-o", "-"], source)
    listing = call(["llvm-objdump", "-d", "-"], ours).decode().split("s_endpgm")[0]
    code = re.findall(r"(?m)^\t(?!s_delay_alu)(.*?)\s*//", listing)
    return "\n".join([*code, f"llc: {run(theirs, chip)}", f"gcnc: {run(ours, chip)}"])


def check(case):
    head, *lines = filter(None, map(str.strip, case.splitlines()))
    name, *chips = head.split()
    source = write_kernel([line for line in lines if not line.startswith(";")]).encode()
    with tempfile.NamedTemporaryFile("w", prefix=f"{name}-") as checks:
        print(case, file=checks, flush=True)
        for chip in chips:
            command = ["FileCheck", checks.name]
            yield subprocess.run(command, input=compare(source, chip), text=True).returncode


cases = re.split("(?m)^=== ", Path(sys.argv[1]).read_text())[1:]
statuses = [status for case in cases for status in check(case)]
sys.exit(not statuses or any(statuses))
