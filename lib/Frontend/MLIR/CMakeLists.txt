gcn_add_library(GCNFrontendMLIR
  HostLaunch.cpp
  LaneBuilder.cpp
  LaneOps.cpp
  Lowering.cpp
  MathOps.cpp
  NarrowMemRefs.cpp
  Reductions.cpp
  VectorOps.cpp
  LINK GCNMachine)
