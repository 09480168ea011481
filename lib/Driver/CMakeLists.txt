set(GCN_DEVICE_LIB_PATH "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode"
  CACHE STRING "The folder of the distribution's ROCm device libraries")


gcn_add_library(GCNDriver
  Backend.cpp
  CodeObjectVersion.cpp
  Compiler.cpp
  GPUTarget.cpp
  HandWritten.cpp
  Input.cpp
  LibraryCorrections.cpp
  MLIRInput.cpp
  MixedKernels.cpp
  NativeRoute.cpp
  Optimize.cpp
  Options.cpp
  Parallel.cpp
  Passes.cpp
  Recovery.cpp
  StageRunner.cpp
  UserCode.cpp
  Workspace.cpp
  LINK GCNFrontendLLVMIR GCNFrontendMLIR GCNObject GCNReport GCNPasses GCNSelect)
set_source_files_properties(Optimize.cpp PROPERTIES
  COMPILE_DEFINITIONS GCN_DEVICE_LIB_PATH="${GCN_DEVICE_LIB_PATH}")
