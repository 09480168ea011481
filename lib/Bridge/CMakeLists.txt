gcn_add_library(GCNBridge
  Diagnostics.cpp
  Export.cpp
  FunctionInfo.cpp
  FunctionState.cpp
  Import.cpp
  IRLinks.cpp
  MachineLiveness.cpp
  MIRFile.cpp
  MIRText.cpp
  Operands.cpp
  Pipeline.cpp
  Target.cpp
  LINK GCNDialect)
