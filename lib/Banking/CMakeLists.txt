gcn_add_library(GCNBanking
  Addresses.cpp
  Arguments.cpp
  Arithmetic.cpp
  Banking.cpp
  BitCounts.cpp
  Builder.cpp
  Calls.cpp
  ControlFlow.cpp
  Conversions.cpp
  Division.cpp
  FloatIntrinsics.cpp
  FloatOps.cpp
  IntegerIntrinsics.cpp
  IntegerOps.cpp
  Integers.cpp
  Kernel.cpp
  Maths.cpp
  Memory.cpp
  MemoryIntrinsics.cpp
  Overflow.cpp
  Packing.cpp
  Prepare.cpp
  Translator.cpp
  Values.cpp
  WaveIntrinsics.cpp
  LINK GCNBridge)

