# RUN: %python %s %root/docs/upstream-coverage.md
"""Every op of the upstream dialects compiles natively or is refused with advice.

The page that says which is up to date. With --update, this writes it.
"""

import fnmatch
import itertools
import re
import subprocess
import sys
import textwrap
from pathlib import Path

CHIPS = ["gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"]
HEADERS = "Affine/IR/AffineOps AMDGPU/IR/AMDGPU Arith/IR/ArithOps Complex/IR/ComplexOps "
HEADERS += "ControlFlow/IR/ControlFlowOps Func/IR/FuncOps GPU/IR/GPUOps Index/IR/IndexOps "
HEADERS += "Linalg/IR/LinalgOps Linalg/IR/LinalgRelayoutOps Math/IR/MathOps MemRef/IR/MemRefOps "
HEADERS += "SCF/IR/SCFOps UB/IR/UBOps Vector/IR/VectorOps"
MODULE = """
!v = vector<4xf32>
!m = vector<2x4xf32>
!k = vector<2x4xi1>
!s = vector<4xf8E8M0FNU>
!z = complex<f32>
!c = !gpu.mma_matrix<16x16xf32, "COp">
!p = memref<8x8xf32>
!global = memref<8x8xf32, #gpu.address_space<global>>
!lds = memref<8x8xf32, #gpu.address_space<workgroup>>
!dynamic = memref<?x?xf32>
!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>
!fat = memref<?x?xf32, #amdgpu.address_space<fat_raw_buffer>>
gpu.module @m {
  memref.global constant @table : memref<4xf32> = dense<[1.0, 2.0, 3.0, 5.0]>
  func.func @pass(%m: !dynamic) -> !dynamic { func.return %m : !dynamic }
  func.func @twice(%x: f32) -> f32 { %y = arith.addf %x, %x : f32 func.return %y : f32 }
  KERNELS
}"""
FLOATS = ["vector<2x2xf32>", "f64", "bf16", "vector<2xf16>", "f8E4M3FN"]
INTEGERS = ["vector<2x2xi32>", "i64", "vector<2xi4>", "index"]
# The ops, their operands with T for the type, and the types.
ELEMENTWISE = [
    (
        "arith.{addf,divf,maximumf,maxnumf,minimumf,minnumf,mulf,remf,subf}",
        "$(T), $(T) : T",
        FLOATS,
    ),
    ("{arith.negf,math.{absf,acos,acosh,asin,asinh,atan,atanh,cbrt,ceil}}", "$(T) : T", FLOATS),
    ("math.{cos,cosh,erf,erfc,exp,exp2,expm1,floor,log,log10,log1p,log2}", "$(T) : T", FLOATS),
    ("math.{round,roundeven,rsqrt,sin,sinh,sqrt,tan,tanh,trunc}", "$(T) : T", FLOATS),
    ("math.{atan2,copysign,powf}", "$(T), $(T) : T", FLOATS),
    ("math.fma", "$(T), $(T), $(T) : T", FLOATS),
    ("math.{isfinite,isinf,isnan,isnormal}", "$(T) : T => i1", FLOATS[1::3]),
    ("arith.cmpf", "olt, $(T), $(T) : T => i1", FLOATS[1::3]),
    ("arith.{add,and,mul,or,shl,sub,xor}i", "$(T), $(T) : T", INTEGERS),
    ("arith.{{ceildiv,div,max,min,rem,shr}{si,ui},floordivsi}", "$(T), $(T) : T", INTEGERS),
    ("math.{absi,ctlz,ctpop,cttz}", "$(T) : T", INTEGERS),
    ("math.ipowi", "$(T), $(T) : T", INTEGERS[:3]),
    ("arith.cmpi", "slt, $(T), $(T) : T => i1", INTEGERS[1::2]),
    ("arith.{extsi,extui}", "$(i4) : i4 to T", ["i64"]),
    ("arith.trunci", "$(i64) : i64 to T", ["i4"]),
    ("arith.extf", "$(T) : T to f64 => f64", ["f16", "f8E5M2", "f6E2M3FN"]),
    ("arith.truncf", "$(f64) : f64 to T", ["bf16", "f8E5M2", "f8E8M0FNU"]),
    ("arith.{fptosi,fptoui}", "$(T) : T to i32 => i32", FLOATS[1::3]),
    ("arith.{sitofp,uitofp}", "$(i32) : i32 to T", FLOATS[1::3]),
    ("memref.atomic_rmw", "KIND $(T), $(memref<8xT>)[%i] : (T, memref<8xT>) -> T", []),
    ("complex.{add,atan2,div,mul,pow,sub}", "$(T) , $(T) : T", ["!z", "complex<f64>"]),
    ("complex.{conj,cos,exp,expm1,log,log1p,neg}", "$(T) : T", ["!z", "complex<f16>"]),
    ("complex.{rsqrt,sign,sin,sqrt,tan,tanh}", "$(T) : T", ["!z"]),
    ("complex.{abs,angle,im,re}", "$(T) : T => f32", ["!z"]),
    ("complex.{eq,neq}", "$(T), $(T) : T => i1", ["!z"]),
    ("index.{add,and,floordivs,mul,or,shl,sub,xor}", "$(T), $(T)", ["index"]),
    ("index.{ceildiv,div,max,min,rem,shr}{s,u}", "$(T), $(T)", ["index"]),
]
UPDATES = {
    "{addf,assign,maximumf,maxnumf,minimumf,minnumf,mulf}": ["f32", "f64", "bf16", "f8E5M2"],
    "{addi,andi,assign,maxs,maxu,mins,minu,muli,ori,xori}": ["i8", "i64"],
}


def call(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def expand(braces):
    if found := re.search(r"\{([^{}]*)\}", braces):
        return sorted(
            {
                name
                for choice in found[1].split(",")
                for name in expand(braces[: found.start()] + choice + braces[found.end() :])
            }
        )
    return [braces]


def list_samples():
    text = (Path(__file__).parent / "Inputs/samples.txt").read_text()
    yield from (one for one in re.split(r"\n+(?=\S)", text) if not one.startswith("#"))
    for ops, operands, types in ELEMENTWISE:
        cases = [("", type_) for type_ in types] or [
            pair for kinds, own in UPDATES.items() for pair in itertools.product(expand(kinds), own)
        ]
        for op, (kind, type_) in itertools.product(expand(ops), cases):
            sample = f"%r = {op} {operands}{'' if '=>' in operands else ' => T'}"
            yield re.sub(r"(\b|(?<=x))T\b", type_, sample.replace("KIND", kind))


def write_kernel(number, sample):
    parameters, prelude = [], []

    def make(match):
        name, type_ = f"%in{len(parameters) + len(prelude)}", match[1]
        if re.match(r"!lds|memref<.*, 3>", type_):
            prelude.append(f"{name} = memref.alloc() : {type_}")
        elif re.match(r"memref|!(p|global|dynamic|strided)", type_):
            parameters.append(f"{name}: {type_}")
        else:
            parameters.append(f"{name}_all: memref<64x{type_}>")
            prelude.append(f"{name} = memref.load {name}_all[%i] : memref<64x{type_}>")
        return name

    body, _, result = sample.partition("=> ")
    body = re.sub(r"\$\(([^()]*)\)", make, body)
    if result := result.strip():
        parameters.append(f"%out: memref<64x{result}>")
        body += f"\nmemref.store %r#0, %out[%i] : memref<64x{result}>"
    lines = "\n".join([*prelude, body])
    return f"""gpu.func @sample{number}({", ".join(parameters)}) kernel {{
      %i = gpu.thread_id x
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      {lines}
      gpu.return
    }}"""


def find_failures(samples, chip):
    """Each sample that does not compile, with the error. All are tried together first."""
    kernels = "\n".join(itertools.starmap(write_kernel, enumerate(samples)))
    flags = [f"--mcpu={chip}", "--isel=native", "--regalloc=native", "-o", "/dev/null"]
    done = call("gcnc", "-", *flags, text=MODULE.replace("KERNELS", kernels))
    if not done.returncode or len(samples) == 1:
        return {samples[0]: done.stderr} if done.returncode else {}
    half = len(samples) // 2
    return find_failures(samples[:half], chip) | find_failures(samples[half:], chip)


def list_ops():
    include = Path(call("llvm-config", "--includedir").stdout.strip(), "mlir/Dialect")
    text = "".join((include / f"{name}.h.inc").read_text() for name in HEADERS.split())
    return sorted(set(re.findall(r'StringLiteral\("([a-z]+\.[a-z_0-9.]+)"\)', text)))


def fill(names):
    return textwrap.fill(", ".join(f"`{name}`" for name in names) + ".", 100)


samples = list(list_samples())
special = [sample for sample in samples if "amdgpu." in sample]
common = [sample for sample in samples if sample not in special]
problems, chips_of = [], {}
for turn, chip in enumerate(CHIPS):
    # The other ops are lowered alike for all chips, so their samples take turns.
    failures = find_failures(common[turn :: len(CHIPS)], chip)
    for sample in special:
        error = find_failures([sample], chip).get(sample)
        if not error:
            for name in re.findall(r"amdgpu\.\w+", sample):
                chips_of.setdefault(name, {})[chip] = True
        elif not re.match(r"<stdin>:\d+:\d+: error: '(amdgpu|llvm.amdgcn)\.", error):
            failures[sample] = error
    problems += [f"{chip}: {sample}\n  {error[:400]}" for sample, error in failures.items()]

covered = set(re.findall(r"[a-z]+\.[a-z_0-9.]+", MODULE + write_kernel(0, "") + " ".join(common)))
covered |= chips_of.keys()
advice = dict(
    line.split("\t") for line in call("gcn-translate", "--print-refusals").stdout.splitlines()
)
refused = {
    text: [name for name in list_ops() if any(fnmatch.fnmatch(name, one) for one in expand(glob))]
    for glob, text in advice.items()
}
problems += [
    f"{name} has no sample that compiles"
    for name in set(list_ops()) - covered - set(itertools.chain(*refused.values()))
]

page = """# The upstream ops that compile

`test/Frontend/coverage.py --update` writes this page, by compiling samples of each op natively.
[Upstream ops](upstream-ops.md) says what they mean here.

## On every chip
"""
names = [name for name in list_ops() if name in covered and name not in chips_of]
for dialect, own in itertools.groupby(names, lambda name: name.partition(".")[0]):
    page += f"\n**{dialect}**:\n{fill(name.partition('.')[2] for name in own)}\n"
    if dialect == "linalg":
        page += "So do `generic` and all the named ops, such as `matmul`, which become loops.\n"
page += f"\n## amdgpu\n\n| Op | {' | '.join(CHIPS)} |\n|---|{'---|' * len(CHIPS)}\n"
for name in filter(chips_of.get, list_ops()):
    marks = " | ".join("yes" if chip in chips_of[name] else "" for chip in CHIPS)
    page += f"| `{name.partition('.')[2]}` | {marks} |\n"
page += "\n## Refused\n\n| Ops | The error says that the op |\n|---|---|\n"
for text, own in refused.items():
    page += f"| {', '.join(f'`{name}`' for name in own)} | {text} |\n"

path = Path(sys.argv[1])
if "--update" in sys.argv:
    path.write_text(page)
assert not problems, "\n".join(problems)
assert path.read_text() == page, f"{path} is out of date"
