set(GCN_DEVICE_LIB_PATH "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode"
  CACHE STRING "The folder of the distribution's ROCm device libraries")

gcn_add_library(GCNFrontend
  Assembly/Data.cpp
  Assembly/Decode.cpp
  Assembly/Lift.cpp
  CodeObjectVersion.cpp
  HandWritten.cpp
  Input.cpp
  LibraryCorrections.cpp
  MLIRInput.cpp
  MixedKernels.cpp
  Optimize.cpp
  LINK GCNFrontendLLVMIR GCNFrontendMLIR GCNObject)
set_source_files_properties(Optimize.cpp PROPERTIES
  COMPILE_DEFINITIONS GCN_DEVICE_LIB_PATH="${GCN_DEVICE_LIB_PATH}")
