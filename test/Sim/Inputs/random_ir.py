"""Random LLVM IR whose result is the same on every correct target."""

from __future__ import annotations

import random
from dataclasses import dataclass

THREADS = 96
INPUT_BYTES = 256  # for each thread
SLOT_BYTES = 16  # of each result
FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}


@dataclass(frozen=True)
class Type:
    element: str
    count: int = 1

    def __str__(self) -> str:
        return self.element if self.count == 1 else f"<{self.count} x {self.element}>"

    @property
    def is_float(self) -> bool:
        return self.element in FLOAT_BITS

    @property
    def bits(self) -> int:
        return FLOAT_BITS.get(self.element) or int(self.element[1:])

    def of(self, element: str) -> Type:
        return Type(element, self.count)

    def splat(self, value: object) -> str:
        return str(value) if self.count == 1 else f"splat ({self.element} {value})"


INTEGERS = ["i8", "i16", "i32", "i64"]
TYPES = [Type(name) for name in [*INTEGERS, *FLOAT_BITS, "i32", "i32", "float", "i128"]]
TYPES += [Type(name, 2) for name in [*INTEGERS[1:], *FLOAT_BITS]]
TYPES += [Type(name, 4) for name in ("i8", "i16", "i32", "half")]
I32 = Type("i32")


class Generator:
    """Writes @body(ptr in, ptr out, i32 thread), which fills `slots` results for a thread."""

    def __init__(self, seed: int, statements: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.values: list[tuple[Type, str]] = []
        self.names = self.slots = 0
        self.block = "entry"
        self.types = self.random.sample(TYPES, 4)
        for _ in range(statements):
            self.store(*self.statement(0))

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def emit(self, text: str) -> str:
        name = "%" + self.name()
        self.lines.append(f"  {name} = {text}")
        return name

    def intrinsic(self, name: str, type: Type, *operands: str, extra: str = "") -> str:
        arguments = ", ".join(f"{type} {operand}" for operand in operands)
        return self.emit(f"call {type} @llvm.{name}({arguments}{extra})")

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def constant(self, type: Type) -> str:
        if type.is_float:
            return type.splat(self.random.choice([0.0, 0.5, 1.0, -1.0, 2.0, -4.0, 3.25, 100.0]))
        number = self.random.choice(
            [0, 1, -1, 2, 8, 16, 24, 64, 255, 65535, -16, self.random.getrandbits(type.bits)]
            + [self.random.getrandbits(32), -self.random.getrandbits(31)]
        )
        half = 1 << type.bits - 1
        return type.splat((number + half) % (2 * half) - half)

    def load(self, type: Type) -> str:
        """From this thread's input, or from thread 0's, which makes it uniform."""
        size = type.bits * type.count // 8
        base = self.random.choice(["%in", "%own"])
        offset = self.random.randrange(INPUT_BYTES // size) * size
        address = self.emit(f"getelementptr i8, ptr addrspace(1) {base}, i32 {offset}")
        value = self.emit(f"load {type}, ptr addrspace(1) {address}")
        return self.without_nan(type, value)

    def without_nan(self, type: Type, value: str) -> str:
        """Targets differ in the bits of a NaN."""
        if not type.is_float:
            return value
        is_nan = self.emit(f"fcmp uno {type} {value}, {value}")
        return self.select(type, is_nan, type.splat(1.5), value)

    def select(self, type: Type, condition: str, a: str, b: str) -> str:
        return self.emit(f"select {type.of('i1')} {condition}, {type} {a}, {type} {b}")

    def operand(self, type: Type, depth: int) -> str:
        known = [name for its_type, name in self.values if its_type == type]
        chance = self.random.random()
        if chance < 0.15:
            return self.constant(type)
        if chance < 0.5 and depth:
            return self.expression(type, depth - 1)
        return self.random.choice(known) if known and chance < 0.8 else self.load(type)

    def compare(self, type: Type, depth: int) -> str:
        a, b = self.operand(type, depth), self.operand(type, depth)
        if not type.is_float:
            relation = self.random.choice("eq ne ult ule ugt uge slt sle sgt sge".split())
            return self.emit(f"icmp {relation} {type} {a}, {b}")
        if self.random.random() < 0.2:
            classes = self.random.getrandbits(8) << 2
            return self.emit(f"call {type.of('i1')} @llvm.is.fpclass({type} {a}, i32 {classes})")
        relation = self.random.choice("ou") + self.random.choice("eq ne lt le gt ge".split())
        return self.emit(f"fcmp {relation} {type} {a}, {b}")

    def condition(self) -> str:
        result = self.compare(Type(self.random.choice(self.types).element), 0)
        if self.random.random() < 0.3:
            operation = self.random.choice(["and", "or", "xor"])
            return self.emit(f"{operation} i1 {result}, {self.condition()}")
        return result

    def convert(self, to: Type, depth: int) -> str:
        source = to.of(self.random.choice([*INTEGERS, *FLOAT_BITS]))
        value = self.operand(source, depth)
        sign = self.random.choice("su")
        if source == to:
            return value
        if source.is_float and not to.is_float:
            if to.bits > 64:
                return self.load(to)
            return self.emit(f"call {to} @llvm.fpto{sign}i.sat({source} {value})")
        # Targets may round twice on the way to a 16-bit float.
        if to.is_float and to.bits == 16 and source.element != "float":
            return self.emit(f"fptrunc {to.of('float')} {self.convert(to.of('float'), 0)} to {to}")
        if source.is_float:
            cast = "fpext" if to.bits > source.bits else "fptrunc"
        elif to.is_float:
            cast = f"{sign}itofp"
        else:
            cast = "trunc" if to.bits < source.bits else "sext" if sign == "s" else "zext"
        return self.emit(f"{cast} {source} {value} to {to}")

    def integer(self, type: Type, depth: int) -> str:
        a, b = self.operand(type, depth), self.operand(type, depth)
        name = self.random.choice(
            "add add sub mul and or xor shl lshr ashr udiv urem sdiv srem smin smax umin umax "
            "uadd.sat usub.sat sadd.sat ssub.sat fshl fshr ctpop bitreverse ctlz cttz abs "
            "uadd usub sadd ssub umul smul".split()
        )
        if name in ("shl", "lshr", "ashr"):
            b = self.emit(f"and {type} {b}, {type.splat(type.bits - 1)}")
        elif name[1:] in ("div", "rem"):
            shifted = self.emit(f"lshr {type} {b}, {type.splat(self.random.randint(1, 7))}")
            b = self.emit(f"or {type} {shifted}, {type.splat(1)}")
        elif name in ("fshl", "fshr"):
            return self.intrinsic(name, type, a, b, self.operand(type, depth))
        elif name in ("ctpop", "bitreverse"):
            return self.intrinsic(name, type, a)
        elif name in ("ctlz", "cttz", "abs"):
            return self.intrinsic(name, type, a, extra=", i1 false")
        elif name[1:] in ("add", "sub", "mul"):
            pair = f"{{{type}, {type.of('i1')}}}"
            both = self.emit(f"call {pair} @llvm.{name}.with.overflow({type} {a}, {type} {b})")
            value, flag = (self.emit(f"extractvalue {pair} {both}, {i}") for i in (0, 1))
            return self.select(type, flag, a, value)
        elif len(name) > 3:
            return self.intrinsic(name, type, a, b)
        return self.emit(f"{name} {type} {a}, {b}")

    def floating(self, type: Type, depth: int) -> str:
        a, b = self.operand(type, depth), self.operand(type, depth)
        names = "fadd fsub fmul fneg fabs floor ceil trunc roundeven minimum maximum minimumnum "
        names += "maximumnum fadd fmul" + (" fdiv sqrt fma ldexp" if type.bits > 16 else "")
        name = self.random.choice(names.split())
        if name in ("fadd", "fsub", "fmul", "fdiv"):
            return self.emit(f"{name} {type} {a}, {b}")
        if name == "fneg":
            return self.emit(f"fneg {type} {a}")
        if name == "ldexp":
            power = self.emit(
                f"sext {type.of('i8')} {self.load(type.of('i8'))} to {type.of('i32')}"
            )
            return self.intrinsic(name, type, a, extra=f", {type.of('i32')} {power}")
        if name == "fma":
            return self.intrinsic(name, type, a, b, self.operand(type, depth))
        return self.intrinsic(name, type, *([a, b] if name.startswith("m") else [a]))

    def index(self, count: int) -> str:
        return self.emit(f"and i32 {self.operand(I32, 0)}, {count - 1}")

    def expression(self, type: Type, depth: int) -> str:
        chance = self.random.random()
        if chance < 0.12:
            return self.convert(type, depth)
        if chance < 0.22:
            a, b = self.operand(type, depth), self.operand(type, depth)
            return self.select(type, self.compare(type, depth), a, b)
        if chance < 0.28 and type.count > 1:
            a, b = self.operand(type, depth), self.operand(type, depth)
            mask = ", ".join(
                f"i32 {self.random.randrange(2 * type.count)}" for _ in range(type.count)
            )
            return self.emit(f"shufflevector {type} {a}, {type} {b}, {type.of('i32')} <{mask}>")
        if chance < 0.28 and type.bits <= 64:
            vector = Type(type.element, self.random.choice([2, 4, 8, 16]))
            whole, part = self.load(vector), self.operand(type, depth)
            at = self.index(vector.count)
            whole = self.emit(f"insertelement {vector} {whole}, {type} {part}, i32 {at}")
            return self.emit(f"extractelement {vector} {whole}, i32 {self.index(vector.count)}")
        return self.floating(type, depth) if type.is_float else self.integer(type, depth)

    def region(self, type: Type, nesting: int) -> str:
        """A value of `type` from statements whose other values stay inside."""
        known = len(self.values)
        for _ in range(self.random.randrange(3)):
            self.statement(nesting + 1)
        result = self.expression(type, 1)
        del self.values[known:]
        return result

    def branch(self, type: Type, nesting: int) -> str:
        arms, join = [self.name(), self.name()], self.name()
        self.lines.append(f"  br i1 {self.condition()}, label %{arms[0]}, label %{arms[1]}")
        incoming = []
        for arm in arms:
            self.start(arm)
            incoming.append(f"[{self.region(type, nesting)}, %{self.block}]")
            self.lines.append(f"  br label %{join}")
        self.start(join)
        return self.emit(f"phi {type} {', '.join(incoming)}")

    def loop(self, type: Type, nesting: int) -> str:
        """With two exits, each uniform or divergent."""
        first, limit, before = self.operand(type, 0), self.index(4), self.block
        head, latch, after, count, carried = (self.name() for _ in range(5))
        self.lines.append(f"  br label %{head}")
        self.start(head)
        phis = len(self.lines)
        self.values += [(type, f"%{carried}"), (I32, f"%{count}")]
        value = self.region(type, nesting)
        self.lines.append(f"  br i1 {self.condition()}, label %{after}, label %{latch}")
        early = self.block
        self.start(latch)
        following = self.emit(f"add i32 %{count}, 1")
        again = self.emit(f"icmp ult i32 %{count}, {limit}")
        self.lines.append(f"  br i1 {again}, label %{head}, label %{after}")
        self.lines[phis:phis] = [
            f"  %{count} = phi i32 [0, %{before}], [{following}, %{latch}]",
            f"  %{carried} = phi {type} [{first}, %{before}], [{value}, %{latch}]",
        ]
        self.start(after)
        return self.emit(f"phi {type} [%{carried}, %{early}], [{value}, %{latch}]")

    def through_memory(self, type: Type) -> str:
        """Fills four elements of scratch or LDS, and has a function read one."""
        base = self.random.choice(["%private", "%shared"])
        for index in range(4):
            address = self.emit(f"getelementptr {type}, ptr {base}, i32 {index}")
            self.lines.append(f"  store {type} {self.operand(type, 0)}, ptr {address}")
        address = self.emit(f"getelementptr {type}, ptr {base}, i32 {self.index(4)}")
        if self.random.random() < 0.3:
            address = self.emit(f"call ptr @identity(ptr {address})")
        if type.element in INTEGERS and type.count == 1 and base == "%shared":
            name = self.random.choice("xchg add sub and nand or xor max min umax umin".split())
            value = self.operand(type, 0)
            self.emit(f"atomicrmw {name} ptr {address}, {type} {value} monotonic")
        return self.emit(f"load {type}, ptr {address}")

    def statement(self, nesting: int) -> tuple[Type, str]:
        type = self.random.choice(self.types)
        chance = self.random.random() if nesting < 2 else 1
        if chance < 0.1:
            value = self.branch(type, nesting)
        elif chance < 0.2:
            value = self.loop(type, nesting)
        elif chance < 0.3:
            value = self.through_memory(type)
        else:
            value = self.expression(type, 2)
        self.values.append((type, value))
        return type, value

    def store(self, type: Type, value: str) -> None:
        offset = self.slots * THREADS * SLOT_BYTES
        self.slots += 1
        address = self.emit(f"getelementptr i8, ptr addrspace(1) %results, i32 {offset}")
        value = self.without_nan(type, value)
        self.lines.append(f"  store {type} {value}, ptr addrspace(1) {address}")

    def body(self) -> str:
        statements = "\n".join(self.lines)
        return f"""
  %own = getelementptr [{INPUT_BYTES} x i8], ptr addrspace(1) %in, i32 %thread
  %results = getelementptr [{SLOT_BYTES} x i8], ptr addrspace(1) %out, i32 %thread
{statements}
  ret void
}}
define internal ptr @identity(ptr %p) noinline {{
  ret ptr %p
}}
"""

    def kernel(self) -> str:
        return f"""
@lds = internal addrspace(3) global [{THREADS} x [64 x i8]] poison, align 16
define amdgpu_kernel void @test(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {{
entry:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %scratch = alloca [64 x i8], align 16, addrspace(5)
  %private = addrspacecast ptr addrspace(5) %scratch to ptr
  %part = getelementptr [64 x i8], ptr addrspace(3) @lds, i32 %thread
  %shared = addrspacecast ptr addrspace(3) %part to ptr
{self.body()}"""

    def host_program(self) -> str:
        """Reads the input from standard input, and writes the results to standard output."""
        sizes = THREADS * INPUT_BYTES, self.slots * THREADS * SLOT_BYTES
        return f"""
@in = internal global [{sizes[0]} x i8] zeroinitializer, align 256
@out = internal global [{sizes[1]} x i8] zeroinitializer, align 256
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
entry:
  call i64 @read(i32 0, ptr @in, i64 {sizes[0]})
  br label %loop
loop:
  %thread = phi i32 [0, %entry], [%next, %loop]
  call void @body(ptr @in, ptr @out, i32 %thread)
  %next = add i32 %thread, 1
  %done = icmp eq i32 %next, {THREADS}
  br i1 %done, label %end, label %loop
end:
  call i64 @write(i32 1, ptr @out, i64 {sizes[1]})
  ret i32 0
}}
; Older C libraries lack these.
define bfloat @__truncsfbf2(float %x) {{
  %bits = bitcast float %x to i32
  %upper = lshr i32 %bits, 16
  %odd = and i32 %upper, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %short = trunc i32 %rounded to i16
  %nan = fcmp uno float %x, %x
  %chosen = select i1 %nan, i16 32704, i16 %short
  %result = bitcast i16 %chosen to bfloat
  ret bfloat %result
}}
define internal void @body(ptr %in, ptr %out, i32 %thread) noinline {{
entry:
  %private = alloca [64 x i8], align 16
  %shared = alloca [64 x i8], align 16
{self.body().replace(" addrspace(1)", "")}"""


def make_input(seed: int) -> bytes:
    """Words that are random, small, ordinary floats or edge cases."""
    source = random.Random(seed)
    edges = [0, 1, 0xFFFFFFFF, 0x80000000, 0x7FFFFFFF, 0x7F800000, 0x7C008000, 0x3F800000]
    words = [
        source.choice(
            [
                source.getrandbits(32),
                source.getrandbits(5),
                source.getrandbits(32) & 0x83FF87FF | source.choice([0x3C003800, 0x40004000]),
                source.choice(edges),
            ]
        )
        for _ in range(THREADS * INPUT_BYTES // 4)
    ]
    return b"".join(word.to_bytes(4, "little") for word in words)
