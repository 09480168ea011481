gcn_add_library(GCNDialect
  Attributes.cpp
  Banked.cpp
  Dialect.cpp
  Inst.cpp
  InstBuilder.cpp
  InstParser.cpp
  InstPrinter.cpp
  InstProperties.cpp
  InstRegistry.cpp
  KernelMemory.cpp
  KernelOps.cpp
  Legality.cpp
  Liveness.cpp
  MemoryModel.cpp
  Ops.cpp
  StageCheck.cpp
  Syntax.cpp
  Types.cpp
  Variables.cpp
  LINK GCNMachine MLIR)
add_dependencies(GCNDialect GCNDialectIncGen)
