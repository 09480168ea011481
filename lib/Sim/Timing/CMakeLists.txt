target_sources(GCNSim PRIVATE
  Costs.cpp
  CycleModel.cpp
  Replay.cpp)
