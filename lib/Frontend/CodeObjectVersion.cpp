//===- CodeObjectVersion.cpp - Which runtime can load the object ----------===//

#include "Readers.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gcn;

static constexpr StringLiteral flagName = "amdhsa_code_object_version";

/// Version 5 has moved the hidden arguments, and 6 has left them alone.
static bool haveSameArguments(uint64_t first, uint64_t second) {
  return (first < 500) == (second < 500);
}

/// Whether a module without the flag may hold offsets of hidden arguments.
static bool assumesArguments(const Unit &unit, const Module &module) {
  const Function *pointer = module.getFunction("llvm.amdgcn.implicitarg.ptr");
  const GlobalVariable *constant = module.getNamedGlobal("__oclc_ABI_version");
  return unit.code || (pointer && !pointer->use_empty()) ||
         (constant && !constant->isDeclaration());
}

LogicalResult gcn::settleCodeObjectVersion(Unit &unit,
                                           std::optional<unsigned> fallback) {
  Module &module = *unit.ir;
  Metadata *flag = module.getModuleFlag(flagName);
  auto *number = mdconst::dyn_extract_or_null<ConstantInt>(flag);
  if (flag && !number)
    return emitError(unit.file) << flagName << " must be a number";
  uint64_t own = number ? number->getLimitedValue()
                        : fallback.value_or(100 * defaultCodeObjectVersion);
  if (!is_contained({400u, 500u, 600u}, own))
    return emitError(unit.file, "the input asks for the code object ABI ")
           << own << "; there are 400, 500 and 600";
  unsigned asked = 100 * unit.options.codeObjectVersion;
  if (asked && !haveSameArguments(own, asked) &&
      (flag || assumesArguments(unit, module)))
    return emitError(unit.file, "the input was made for code object "
                                "version ")
           << own / 100 << ", and version " << asked / 100
           << " has other hidden arguments; make the input for that version";
  if (asked || (fallback && !flag))
    module.setModuleFlag(Module::Error, flagName, asked ? asked : own);
  return success();
}
