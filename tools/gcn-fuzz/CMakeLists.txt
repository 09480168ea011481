gcn_add_tool(gcn-fuzz
  Arithmetic.cpp
  Campaign.cpp
  Case.cpp
  CrossLane.cpp
  EdgeKernels.cpp
  Expressions.cpp
  Host.cpp
  Memory.cpp
  Operations.cpp
  RandomKernel.cpp
  Repertoire.cpp
  Reproducer.cpp
  Shrink.cpp
  Trial.cpp
  gcn-fuzz.cpp
  LINK GCN GCNSim)
