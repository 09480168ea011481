gcn_add_library(GCNPasses
  Rewrites/BitOrigin.cpp
  Rewrites/CopyForward.cpp
  Rewrites/EarlyClobber.cpp
  Rewrites/Hi16Pack.cpp
  Rewrites/Rewrites.cpp
  Rewrites/SameValZero.cpp
  Rewrites/SetregNop.cpp
  LINK GCNDialect)
