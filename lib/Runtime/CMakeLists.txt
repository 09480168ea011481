# It holds its own copy of the simulator, so that it works wherever it is put.
add_library(gcn_runtime SHARED Device.cpp Wrappers.cpp)
gcn_configure_target(gcn_runtime)
target_link_libraries(gcn_runtime PRIVATE GCNSim)
target_link_options(gcn_runtime PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
# MLIR's descriptors are C structs in all but their declaration.
target_compile_options(gcn_runtime PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-return-type-c-linkage>)
set_property(GLOBAL APPEND PROPERTY GCN_TEST_DEPENDS gcn_runtime)
