set(declarations_file ${PROJECT_SOURCE_DIR}/include/gcn/Patterns.pdll)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${declarations_file})
file(READ ${declarations_file} declarations)
file(CONFIGURE OUTPUT ${GCN_BINARY_INCLUDE_DIR}/gcn/Patterns.pdll.inc
  CONTENT "R\"pdll(@declarations@)pdll\"\n" @ONLY)
set_source_files_properties(Patterns/Read.cpp PROPERTIES
  COMPILE_DEFINITIONS GCN_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")

gcn_add_library(GCNPasses
  Allocate/Allocate.cpp
  Allocate/Assign.cpp
  Allocate/Budget.cpp
  Allocate/BuildNodes.cpp
  Allocate/BuildVariables.cpp
  Allocate/Builder.cpp
  Allocate/Coalesce.cpp
  Allocate/Components.cpp
  Allocate/ControlFlow.cpp
  Allocate/Emit.cpp
  Allocate/Explain.cpp
  Allocate/Finish.cpp
  Allocate/HoistReloads.cpp
  Allocate/Liveness.cpp
  Allocate/Passes.cpp
  Allocate/Pressure.cpp
  Allocate/Program.cpp
  Allocate/Simplify.cpp
  Allocate/Spill.cpp
  Patterns/Apply.cpp
  Patterns/Constraints.cpp
  Patterns/Prepare.cpp
  Patterns/Read.cpp
  Rewrites/BitOrigin.cpp
  Rewrites/CopyForward.cpp
  Rewrites/EarlyClobber.cpp
  Rewrites/Hi16Pack.cpp
  Rewrites/Rewrites.cpp
  Rewrites/SameValZero.cpp
  Rewrites/SetregNop.cpp
  Schedule/Graph.cpp
  Schedule/LatencyOrder.cpp
  Schedule/MemoryOrder.cpp
  Schedule/Pairing.cpp
  Schedule/PressureOrder.cpp
  Schedule/Reorder.cpp
  Schedule/Scheduler.cpp
  LINK GCNDialect)
