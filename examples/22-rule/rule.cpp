// Usage: rule KERNEL > OBJECT

#include "gcn/Driver/Compiler.h"

#include "llvm/Support/MemoryBuffer.h"

/// With two scalars, the scalar unit is the better place for the work.
static bool hasVectorOperand(const gcn::Match &match) {
  return !gcn::isScalar(match['a']) || !gcn::isScalar(match['b']);
}

int main(int argc, char **argv) {
  gcn::CompileOptions options;
  options.chip = "gfx942";
  // max(a, b) - min(a, b) is the distance between a and b.
  options.rules.push_back({"distance", "sub:v32(umax(a, b), umin{a, b})",
                           "v_sad_u32(a, b, 0)", hasVectorOperand});

  llvm::ExitOnError check("rule: ");
  auto kernel = check(llvm::errorOrToExpected(
      llvm::MemoryBuffer::getFileOrSTDIN(argc > 1 ? argv[1] : "-")));
  gcn::CompileResult object = gcn::compile(*kernel, options);
  llvm::errs() << object.getMessages();
  object.report.printStatistics(llvm::errs());
  llvm::outs() << object.output;
  return object.succeeded ? 0 : 1;
}
