gcn_add_library(GCNFrontendMLIR
  Contractions.cpp
  HostLaunch.cpp
  LaneBuilder.cpp
  LaneOps.cpp
  Lowering.cpp
  MathOps.cpp
  NarrowMemRefs.cpp
  Reductions.cpp
  VectorOps.cpp
  LINK GCNMachine)
