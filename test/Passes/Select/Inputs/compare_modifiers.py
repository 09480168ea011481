"""Compiles one instruction with gcnc and with llc, for each setting of its immediates."""

import itertools
import re
import subprocess

FLAG = ["i1 false", "i1 true"]
OFF = FLAG[:1]
SIGN = [f"i16 {bits}" for bits in range(4)]
F8, F4, I8 = "<8 x float>", "<4 x float>", "<8 x i32>"
H16, H8, B16, I4, I2 = "<16 x half>", "<8 x half>", "<16 x bfloat>", "<4 x i32>", "<2 x i32>"
S16 = "<16 x i16>"


def immediates(*values):
    return [f"i32 {value}" for value in values]


def accumulator(kind):
    return [kind, f"{kind} zeroinitializer"]


# An intrinsic, its result, and its operands. A bare type is loaded from memory, and a list
# holds the choices for one operand.
CALLS = {
    "gfx942": [
        ("mfma.f32.4x4x1f32", F4, "float", "float", accumulator(F4), *[immediates(0, 1)] * 3),
        ("cvt.f32.fp8", "float", "i32", immediates(0, 1, 2, 3)),
        ("cvt.f32.bf8", "float", "i32", immediates(0, 1, 2, 3)),
        ("cvt.pk.f32.fp8", "<2 x float>", "i32", FLAG),
        ("cvt.pk.f32.bf8", "<2 x float>", "i32", FLAG),
    ],
    "gfx1100": [
        ("wmma.f16.16x16x16.f16", H16, H16, H16, H16, FLAG),
        ("wmma.f16.16x16x16.f16.tied", H16, H16, H16, accumulator(H16), FLAG),
        ("wmma.bf16.16x16x16.bf16.tied", S16, S16, S16, accumulator(S16), FLAG),
        ("wmma.i32.16x16x16.iu8", I8, FLAG, I4, FLAG, I4, I8, FLAG),
        ("sudot4", "i32", FLAG, "i32", FLAG, "i32", "i32", FLAG),
    ],
    "gfx1201": [
        ("wmma.i32.16x16x16.iu8", I8, FLAG, I2, FLAG, I2, accumulator(I8), FLAG),
        ("wmma.i32.16x16x32.iu4", I8, FLAG, I2, FLAG, I2, I8, FLAG),
    ],
    "gfx1250": [
        ("wmma.f32.16x16x32.f16", F8, OFF, H16, OFF, H16, SIGN, F8, FLAG, FLAG),
        ("wmma.f32.16x16x32.bf16", F8, OFF, B16, OFF, B16, SIGN, F8, OFF, OFF),
        ("wmma.f16.16x16x32.f16", H8, OFF, H16, OFF, H16, SIGN, accumulator(H8), OFF, OFF),
        ("wmma.f32.16x16x4.f32", F8, *[OFF, "<2 x float>"] * 2, SIGN, F8, OFF, OFF),
        ("wmma.f32.16x16x64.fp8.bf8", F8, I8, I8, SIGN, F8, FLAG, FLAG),
        ("wmma.i32.16x16x64.iu8", I8, FLAG, I8, FLAG, I8, I8, FLAG, FLAG, FLAG),
    ],
}
MARKS = ["", ", !nontemporal !{i32 1}", ", !amdgpu.last.use !{}"]
POLICIES = [0, 1, 2, 3, 4, 8, 16, 24, 32, 64, -(2**31)]


def make_products(chip):
    for name, result, *operands in CALLS[chip]:
        for choice in itertools.product(*([o] if isinstance(o, str) else o for o in operands)):
            loads, arguments = [], []
            for index, operand in enumerate(choice):
                if re.fullmatch(r"<.*>|\w+", operand):
                    loads.append(f"%v{index} = load volatile {operand}, ptr addrspace(1) %at")
                    operand = f"{operand} %v{index}"
                arguments.append(operand)
            call = f"%r = call {result} @llvm.amdgcn.{name}({', '.join(arguments)})"
            store = f"store {result} %r, ptr addrspace(1) %at"
            yield r"v_(wmma|mfma|dot|cvt)", [*loads, call, store]


def make_accesses():
    for mark in MARKS:
        for volatile in ("", "volatile "):
            load = f"%r = load {volatile}i32, ptr addrspace(1) %at{mark}"
            yield "global_", [load, f"store {volatile}i32 %r, ptr addrspace(1) %next{mark}"]
        for policy in POLICIES:
            for kind, resource in [("ptr.", "ptr addrspace(8) %buffer"), ("", f"{I4} %words")]:
                rest = f"{resource}, i32 %lane, i32 0, i32 {policy}){mark}"
                load = f"%r = call i32 @llvm.amdgcn.raw.{kind}buffer.load({rest}"
                store = f"call void @llvm.amdgcn.raw.{kind}buffer.store(i32 %r, {rest}"
                yield "buffer_(load|store)", [load, store]


def make_kernel(index, lines):
    return "\n".join(
        [
            f"define amdgpu_kernel void @k{index}(ptr addrspace(1) %base,",
            f"    ptr addrspace(8) %buffer, {I4} %words) {{",
            "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
            "%at = getelementptr [64 x i8], ptr addrspace(1) %base, i32 %lane",
            "%next = getelementptr i32, ptr addrspace(1) %at, i32 1",
            *lines,
            "ret void\n}\n",
        ]
    )


def find_modifiers(listing, mnemonic):
    """The instructions of that name, without registers and addresses."""
    noise = r"\b[vsa](\d+|\[\d+:\d+\])|\b(off|offset:\d+|scale_offset|null)\b|,|/\*.*?\*/"
    found = re.finditer(rf"^\s+{mnemonic}(?!inv|wb|prefetch)[^;\n]*", listing, re.MULTILINE)
    return [re.sub(noise, " ", line[0]).split() for line in found]


def compile_kernels(command, source):
    listing = subprocess.run(command, input=source, text=True, check=True, stdout=subprocess.PIPE)
    return re.split(r"^k\d+:", listing.stdout, flags=re.MULTILINE)[1:]


def main():
    agreed = 0
    for chip in CALLS:
        cases = [*make_products(chip), *make_accesses()]
        source = "".join(make_kernel(index, lines) for index, (_, lines) in enumerate(cases))
        ours = compile_kernels(
            ["gcnc", "-", f"--mcpu={chip}", "--isel=native", "--emit=asm"], source
        )
        theirs = compile_kernels(["llc", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}"], source)
        for (mnemonic, lines), own, other in zip(cases, ours, theirs, strict=True):
            own, other = find_modifiers(own, mnemonic), find_modifiers(other, mnemonic)
            if own and own == other:
                agreed += 1
            else:
                print(chip, lines[-2], "gives", own, "but llc has", other)
    print(agreed, "instructions agree")


main()
