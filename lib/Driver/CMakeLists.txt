gcn_add_library(GCNDriver
  Backend.cpp
  Compiler.cpp
  Entry.cpp
  GPUTarget.cpp
  Lifted.cpp
  Options.cpp
  Parallel.cpp
  Passes.cpp
  Recovery.cpp
  Route.cpp
  UserCode.cpp
  Workspace.cpp
  LINK GCNFrontend GCNObject GCNReport GCNPasses)
