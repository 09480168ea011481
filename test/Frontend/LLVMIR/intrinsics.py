# RUN: %python %s
"""Each `llvm.amdgcn` intrinsic that llc compiles in a kernel is native, but for those listed."""

import itertools
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import TRIPLE, call

LEFT_OUT = {
    r"image\.": "images are for graphics. Those with a uniform resource are native all the same",
    r"(if|else|loop|end\.cf|if\.break)$": "LLVM's own marks for control flow",
    r"(cs\.chain|call\.whole\.wave|init\.|set\.inactive\.chain)": "other calling conventions",
    r"(kill|wqm\.demote|endpgm)$": "they end lanes or the wave in the middle of a block",
    r"(exp$|exp\.|interp\.|lds\.(param|direct)\.load|implicit\.buffer\.ptr)": "graphics shaders",
    r"(wqm|softwqm|strict\.wqm|ps\.live|live\.mask)$": "quads of pixels",
    r"ds\.bvh": "ray tracing",
    r"s\.wait\.event": "the export of pixels",
    r"s\.cluster\.barrier$": "LLVM makes branches of it before selection",
    r"reloc\.constant$": "a relocation of the graphics ABI",
}
# llc accepts more types for these than they have a meaning for.
ONLY_FIRST = {"div.scale": 2, "inverse.ballot": 1}
CHIPS = ["gfx1250", "gfx950", "gfx1201", "gfx1100", "gfx90a"]
SCALARS = {"i1", "i8", "i16", "i32", "i64", "half", "bfloat", "float", "double"}
ELEMENTS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}
SPACES = {"ptr": 0, "flat_ptr": 0, "global_ptr": 1, "local_ptr": 3, "AMDGPUBufferRsrcTy": 8}
# What to try for an overloaded type. Matrices have tests of their own.
CHOICES = {
    "anyint": ["i32", "i64"],
    "anyfloat": ["float", "double", "half", "bfloat"],
    "anyptr": ["ptr addrspace(1)", "ptr addrspace(3)"],
    "any": ["i32", "<2 x i32>", "<4 x i32>", "half"],
}

include = call("llvm-config", "--includedir").decode().strip()
records = json.loads(
    call("llvm-tblgen", "--dump-json", "-I", include, f"{include}/llvm/IR/Intrinsics.td")
)


def spell(reference):
    """A type, a key of CHOICES, the index of an overloaded type, or None."""
    record = records[reference["def"]]
    name = re.sub(r"^llvm_|_ty$", "", reference["def"])
    if "LLVMMatchType" in record["!superclasses"]:
        return record["Number"]
    if name in SCALARS or name in CHOICES:
        return name
    if name in SPACES or "LLVMQualPointerType" in record["!superclasses"]:
        return f"ptr addrspace({SPACES.get(name, record['Sig'][-1])})"
    vector = re.fullmatch(r"v(\d+)(\w+)", name)
    return vector and f"<{vector[1]} x {ELEMENTS.get(vector[2], vector[2])}>"


def write_kernels(name, record):
    spelled = [spell(type_) for type_ in record["RetTypes"] + record["ParamTypes"]]
    if None in spelled:
        return
    properties = [records[entry["def"]] for entry in record["IntrProperties"]]
    fixed = {entry["ArgNo"] - 1 for entry in properties if "ImmArg" in entry["!superclasses"]}
    open_types = [CHOICES[type_] for type_ in spelled if type_ in CHOICES]
    for chosen in itertools.islice(itertools.product(*open_types), ONLY_FIRST.get(name, 4)):
        left = iter(chosen)
        types = [
            chosen[type_] if isinstance(type_, int) else next(left) if type_ in CHOICES else type_
            for type_ in spelled
        ]
        results, parameters = types[: len(record["RetTypes"])], types[len(record["RetTypes"]) :]
        result = {0: "void", 1: "".join(results)}.get(len(results), f"{{{', '.join(results)}}}")
        size = 4 if name.endswith(".lds") else 32 if name == "icmp" else 0
        arguments = [
            f"{type_} {size * (i == min(fixed))}" if i in fixed else f"{type_} %x{i}"
            for i, type_ in enumerate(parameters)
        ]
        inputs = "".join(f", {one}" for i, one in enumerate(arguments) if i not in fixed)
        yield f"""define amdgpu_kernel void @test(ptr addrspace(1) %out{inputs}) {{
          {"%r = " if results else ""}call {result} @llvm.amdgcn.{name}({", ".join(arguments)})
          {f"store {result} %r, ptr addrspace(1) %out" if results else ""}
          ret void
        }}"""


def compiles(ir, *command):
    done = subprocess.run(command, input=ir, capture_output=True, text=True, check=False)
    return not done.returncode, done.stderr


def check(name, record):
    """How many forms of the intrinsic were compiled, and the errors."""
    count, errors, chips = 0, [], CHIPS
    for ir in write_kernels(name, record):
        llc = ["llc", f"-mtriple={TRIPLE}", "-filetype=obj", "-verify-machineinstrs"]
        llc += ["--disable-symbolication", "-o", "/dev/null"]
        chip = next((chip for chip in chips if compiles(ir, *llc, f"-mcpu={chip}")[0]), None)
        if chip:
            flags = [f"--mcpu={chip}", "--isel=native", "--regalloc=native", "--verify"]
            is_native, error = compiles(ir, "gcnc", "-", *flags, "-o", "/dev/null")
            count, chips = count + 1, [chip]
            errors += [] if is_native else [f"{name} on {chip}: {error[:300]}"]
    return count, errors


intrinsics = {
    records[key]["LLVMName"].removeprefix("llvm.amdgcn.") or key[11:].replace("_", "."): records[
        key
    ]
    for key in records["!instanceof"]["Intrinsic"]
    if key.startswith("int_amdgcn_")
}
for pattern in LEFT_OUT:
    assert any(re.match(pattern, name) for name in intrinsics), pattern
names = [
    name
    for name, record in intrinsics.items()
    if not re.match("|".join(LEFT_OUT), name)
    and not ("wmma" in name and any(spell(one) in CHOICES for one in record["RetTypes"]))
]
with ThreadPoolExecutor(2) as pool:
    counts, errors = zip(*pool.map(lambda name: check(name, intrinsics[name]), names), strict=True)
print(sum(map(bool, counts)), "of", len(names), "intrinsics in", sum(counts), "forms")
assert not any(errors), "\n".join(itertools.chain(*errors))
assert sum(map(bool, counts)) > 400
