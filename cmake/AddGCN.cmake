# Helpers that give every target of the project the same flags and folders.

set(GCN_BINARY_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)

add_library(GCNOptions INTERFACE)
target_include_directories(GCNOptions INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${GCN_BINARY_INCLUDE_DIR})
target_include_directories(GCNOptions SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${LLD_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(GCNOptions INTERFACE -fno-rtti)
endif()

function(gcn_configure_target name)
  target_link_libraries(${name} PUBLIC GCNOptions)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-unused-parameter
    -Wno-missing-field-initializers -fno-semantic-interposition
    -fvisibility-inlines-hidden $<$<CXX_COMPILER_ID:Clang>:-Wcomma>)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

# gcn_add_library(NAME SOURCE... [LINK LIBRARY...])
function(gcn_add_library name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  gcn_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
endfunction()

# gcn_add_tool(NAME SOURCE... [LINK LIBRARY...]): built into bin/, and before
# the tests run.
function(gcn_add_tool name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  gcn_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  set_property(GLOBAL APPEND PROPERTY GCN_TEST_DEPENDS ${name})
endfunction()

# gcn_tablegen(TARGET FILE.td OUTPUT=FLAG...): runs mlir-tblgen once an output.
function(gcn_tablegen name definitions)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  set(TABLEGEN_OUTPUT)
  foreach(job IN LISTS ARGN)
    string(REPLACE "=" ";" job ${job})
    tablegen(MLIR ${job} EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  endforeach()
  add_custom_target(${name} DEPENDS ${TABLEGEN_OUTPUT})
endfunction()
