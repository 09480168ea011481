# RUN: %python %s
"""Debug information changes no instruction, and says which register holds a variable."""

import re

from harness import call

SOURCE = """
__attribute__((noinline)) static long scale(long value, int by) { return value * by + 5; }
kernel void test(global int *data, global long *sums, int count) {
  int lane = __builtin_amdgcn_workitem_id_x();
  int first = data[lane];
  int marked = first ^ 0x12345;
  int table[40];
  long sum = 0;
  data[lane] = marked;
  for (int turn = 0; turn < count; ++turn) {
    table[turn % 40] = data[turn];
    if (data[turn] > lane)
      sum += scale(sum, table[(turn + lane) % 40]);
  }
  sums[lane] = sum;
}
"""


def compile_source(chip, level):
    flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib", "-g", level]
    return call("clang", "-xcl", *flags, "-S", "-emit-llvm", "-o-", "-", stdin=SOURCE.encode())


def gcnc(ir, *flags):
    return call("gcnc", "-", "--isel=native", "--verify", "-o", "-", *flags, stdin=ir)


def get_code(ir):
    text = gcnc(ir, "--emit=asm", "--regalloc=native").decode()
    return re.findall(r"^\t([a-z]\w*_[^;\n]*?) *(?:;.*)?$", text, re.MULTILINE)


for chip in ("gfx942", "gfx1100", "gfx1030"):
    for level in ("-O0", "-O2"):
        ir = compile_source(chip, level)
        code = get_code(ir)
        assert len(code) > 40 and code == get_code(call("opt", "--strip-debug", stdin=ir))
        for allocator in ("native", "llvm"):
            built = gcnc(ir, f"--regalloc={allocator}")
            assert b"No errors" in call("llvm-dwarfdump", "--verify", "-", stdin=built)
            for name in ("first", "marked", "sum", "table", "by"):
                entry = call("llvm-dwarfdump", f"--name={name}", "-", stdin=built)
                assert b"DW_AT_location" in entry, (chip, level, allocator, name)
    result = next(line.split()[1].strip(",") for line in code if "0x12345" in line)
    entry = call("llvm-dwarfdump", "--name=marked", "-", stdin=gcnc(ir)).decode()
    # llvm-dwarfdump names the registers of 64 lanes, and numbers those of 32.
    names = f"VGPR{result[1:]}|{0x600 + int(result[1:]):#x}"
    assert re.search(rf"DW_OP_regx ({names})\b", entry), (result, entry)
