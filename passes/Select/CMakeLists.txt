gcn_add_library(GCNSelect
  Bits.cpp
  Conditions.cpp
  Emit.cpp
  Floats.cpp
  Integers.cpp
  Matching.cpp
  Matrix.cpp
  Memory.cpp
  Merge.cpp
  Moves.cpp
  Products.cpp
  Registers.cpp
  Select.cpp
  Sink.cpp
  SmallFloats.cpp
  Wave.cpp
  LINK GCNDialect)
