//===- Dialect.cpp - The gcn dialect --------------------------------------===//

#include "gcn/Dialect/Dialect.h"
#include "gcn/Dialect/Ops.h"
#include "gcn/Machine/Opcodes.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace gcn;

#include "gcn/Dialect/Dialect.cpp.inc"

namespace {
struct AliasInterface : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<RegisterSetAttr>(attr))
      return AliasResult::NoAlias;
    os << "registers";
    return AliasResult::OverridableAlias;
  }
};

struct VersionInterface : BytecodeDialectInterface {
  explicit VersionInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(GCNDialect::formatVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const override {
    uint64_t version;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version < 1 || version > GCNDialect::formatVersion) {
      reader.emitError() << "this is gcn format version " << version
                         << ", and this release reads version "
                         << GCNDialect::formatVersion << " and earlier ones";
      return nullptr;
    }
    // The reader has no hook for an op that is not registered yet.
    cast<GCNDialect>(getDialect())->registerAllInstructions();
    return std::make_unique<DialectVersion>();
  }
};
} // namespace

static thread_local bool isLoadingOnDemand = false;

GCNDialect *GCNDialect::loadOnDemand(MLIRContext &context) {
  llvm::SaveAndRestore loading(isLoadingOnDemand, true);
  return context.getOrLoadDialect<GCNDialect>();
}

void GCNDialect::initialize() {
  registerTypes();
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "gcn/Dialect/Ops.cpp.inc"
      >();
  addInterfaces<AliasInterface, VersionInterface>();
  instructionNames.resize(getInstrInfo().getNumOpcodes());
  if (!isLoadingOnDemand)
    registerInstructions(/*pseudosOnly=*/true);
}

GCNDialect::~GCNDialect() = default;
