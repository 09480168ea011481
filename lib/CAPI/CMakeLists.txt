gcn_add_library(GCNCAPI
  Calls.cpp
  Result.cpp
  LINK GCNDriver GCNSim)
target_compile_definitions(GCNCAPI PRIVATE GCN_VERSION="${PROJECT_VERSION}")
