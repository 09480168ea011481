gcn_add_library(GCNBridge
  Corrections.cpp
  Diagnostics.cpp
  Export.cpp
  FunctionInfo.cpp
  FunctionState.cpp
  Import.cpp
  IRLinks.cpp
  KernelInputs.cpp
  MachineLiveness.cpp
  MIRFile.cpp
  MIRText.cpp
  Operands.cpp
  Pipeline.cpp
  Target.cpp
  LINK GCNDialect)
