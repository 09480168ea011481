set(declarations_file ${PROJECT_SOURCE_DIR}/include/gcn/Patterns.pdll)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${declarations_file})
file(READ ${declarations_file} declarations)
file(CONFIGURE OUTPUT ${GCN_BINARY_INCLUDE_DIR}/gcn/Patterns.pdll.inc
  CONTENT "R\"pdll(@declarations@)pdll\"\n" @ONLY)
set_source_files_properties(PDL/Read.cpp PROPERTIES
  COMPILE_DEFINITIONS GCN_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")

gcn_add_library(GCNPasses
  Allocate/Allocate.cpp
  Allocate/Assign.cpp
  Allocate/Budget.cpp
  Allocate/Check.cpp
  Allocate/Coalesce.cpp
  Allocate/Components.cpp
  Allocate/Emit.cpp
  Allocate/Explain.cpp
  Allocate/Finish.cpp
  Allocate/HoistReloads.cpp
  Allocate/Spill.cpp
  Analysis/DependenceGraph.cpp
  Analysis/Hints.cpp
  Analysis/Liveness.cpp
  Analysis/MemoryOrder.cpp
  Analysis/Print.cpp
  Analysis/Program.cpp
  Finalize/DropWaits.cpp
  Finalize/Reschedule.cpp
  Lower/BuildNodes.cpp
  Lower/BuildVariables.cpp
  Lower/Builder.cpp
  Lower/ControlFlow.cpp
  Lower/Pressure.cpp
  Lower/Simplify.cpp
  PDL/Apply.cpp
  PDL/Constraints.cpp
  PDL/Encodings.cpp
  PDL/Prepare.cpp
  PDL/Read.cpp
  Passes.cpp
  Rewrites/BitOrigin.cpp
  Rewrites/CopyForward.cpp
  Rewrites/EarlyClobber.cpp
  Rewrites/Hi16Pack.cpp
  Rewrites/Rewrites.cpp
  Rewrites/SameValZero.cpp
  Rewrites/SetregNop.cpp
  Schedule/Deadlines.cpp
  Schedule/LatencyOrder.cpp
  Schedule/Pairing.cpp
  Schedule/PressureOrder.cpp
  Schedule/Reorder.cpp
  Schedule/Scheduler.cpp
  Select/Access.cpp
  Select/Atomics.cpp
  Select/Bits.cpp
  Select/Buffers.cpp
  Select/Conditions.cpp
  Select/Emit.cpp
  Select/Floats.cpp
  Select/Integers.cpp
  Select/Matching.cpp
  Select/Matrix.cpp
  Select/Memory.cpp
  Select/Merge.cpp
  Select/Moves.cpp
  Select/Products.cpp
  Select/Registers.cpp
  Select/Rules.cpp
  Select/Select.cpp
  Select/Sink.cpp
  Select/SmallFloats.cpp
  Select/SubWords.cpp
  Select/Wave.cpp
  LINK GCNDialect)
add_dependencies(GCNPasses GCNPassesIncGen)
