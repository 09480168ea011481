# Finds LLVM, MLIR and LLD 22. Set LLVM_DIR or CMAKE_PREFIX_PATH to choose an
# installation; otherwise the one that llvm-config-22 belongs to is taken.

find_program(GCN_LLVM_CONFIG llvm-config-22)
if(GCN_LLVM_CONFIG)
  execute_process(COMMAND ${GCN_LLVM_CONFIG} --cmakedir
    OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${llvm_hint})
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_DIR}/../mlir ${LLVM_CMAKE_DIR}/../mlir)
find_package(Threads REQUIRED)
# LLD's static libraries need these.
find_package(ZLIB)
find_package(zstd CONFIG QUIET)
find_package(LLD REQUIRED CONFIG HINTS ${LLVM_DIR}/../lld ${LLVM_CMAKE_DIR}/../lld)

if(NOT "AMDGPU" IN_LIST LLVM_TARGETS_TO_BUILD)
  message(FATAL_ERROR "The LLVM in ${LLVM_DIR} was built without the AMDGPU target")
endif()
if(NOT TARGET LLVM OR NOT TARGET MLIR)
  message(FATAL_ERROR "The LLVM in ${LLVM_DIR} lacks the shared libLLVM and libMLIR: "
    "build it with LLVM_LINK_LLVM_DYLIB=ON")
endif()

list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR} ${MLIR_CMAKE_DIR})
include(TableGen)
