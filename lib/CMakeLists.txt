# One shared library holds the whole backend, so that the tools, the plugin and
# users' plugins all see one dialect.
set(parts GCNMachine GCNDialect GCNPasses GCNBridge GCNFrontendLLVMIR GCNFrontendMLIR GCNFrontend
  GCNObject GCNReport GCNDriver GCNSim GCNCAPI)
add_library(GCN SHARED)
foreach(part IN LISTS parts)
  target_sources(GCN PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
gcn_configure_target(GCN)
set_target_properties(GCN PROPERTIES SOVERSION ${GCN_SOVERSION})
target_compile_features(GCN INTERFACE cxx_std_17)
target_link_libraries(GCN PUBLIC MLIR LLVM PRIVATE lldELF lldCommon Threads::Threads)
# For the --wrap, see Bridge/Compat/Linker.cpp.
target_link_options(GCN PRIVATE LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL
  LINKER:--no-undefined LINKER:--wrap=_ZN4llvm2cl25ResetAllOptionOccurrencesEv
  LINKER:--wrap=_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev
  LINKER:--wrap=_ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj)
