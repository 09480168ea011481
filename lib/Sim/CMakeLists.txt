gcn_add_library(GCNSim
  Addressing.cpp
  AluBuild.cpp
  AluExecute.cpp
  Array.cpp
  Atomics.cpp
  Barriers.cpp
  Builder.cpp
  Chip.cpp
  CodeObject.cpp
  Control.cpp
  CrossLane.cpp
  Decoder.cpp
  Disassembler.cpp
  Dispatch.cpp
  FloatOperations.cpp
  Footprint.cpp
  HostCalls.cpp
  IntegerOperations.cpp
  LaunchFile.cpp
  MatrixBuild.cpp
  MatrixExecute.cpp
  Memory.cpp
  Numbers.cpp
  Operations.cpp
  Runner.cpp
  ScalarMemory.cpp
  ScaledConversions.cpp
  Scheduler.cpp
  Simulator.cpp
  Transposition.cpp
  VectorMemory.cpp
  WaitCounters.cpp
  Wave.cpp
  XorSwap.cpp
  LINK GCNMachine Threads::Threads)
add_subdirectory(Hazards)
add_subdirectory(Races)
add_subdirectory(Timing)

# Rounding is part of the simulated result: the host must not fuse operations.
target_compile_options(GCNSim PRIVATE -ffp-contract=off -fno-math-errno)
