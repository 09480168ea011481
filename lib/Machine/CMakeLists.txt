# The shared libLLVM hides operand names and the maps between opcodes. A program
# linked against the static libraries copies them out.
add_executable(gcn-opcode-tables GenerateOpcodeTables.cpp)
target_link_libraries(gcn-opcode-tables PRIVATE GCNOptions
  LLVMAMDGPUDesc LLVMAMDGPUUtils LLVMAMDGPUInfo)

set(opcode_enum ${GCN_BINARY_INCLUDE_DIR}/gcn/Machine/OpcodeEnum.inc)
set(opcode_tables ${GCN_BINARY_INCLUDE_DIR}/gcn/Machine/OpcodeTables.inc)
add_custom_command(OUTPUT ${opcode_enum} ${opcode_tables}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${GCN_BINARY_INCLUDE_DIR}/gcn/Machine
  COMMAND gcn-opcode-tables ${opcode_enum} ${opcode_tables}
  DEPENDS gcn-opcode-tables)

gcn_add_library(GCNMachine
  Chip.cpp
  Counters.cpp
  Encodability.cpp
  Errata.cpp
  Forms.cpp
  Immediates.cpp
  Instructions.cpp
  Issue.cpp
  Mnemonics.cpp
  Occupancy.cpp
  Opcodes.cpp
  Placement.cpp
  Registers.cpp
  Selection.cpp
  Shape.cpp
  Spellings.cpp
  Timing.cpp
  ${opcode_enum}
  ${opcode_tables}
  LINK LLVM)
