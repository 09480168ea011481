# The names that users link, `cmake --install`, the CMake package and the .deb.

# The C API needs neither LLVM's headers nor its libraries on the link line.
add_library(GCNC INTERFACE)
target_include_directories(GCNC INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(GCNC INTERFACE $<TARGET_FILE:GCN>)
add_dependencies(GCNC GCN)
target_link_options(GCNC INTERFACE LINKER:-rpath,$<TARGET_FILE_DIR:GCN>)

set(tools gcnc gcn-opt gcn-run gcn-translate gcn-lsp-server gcn-fuzz)
add_library(GCN::GCN ALIAS GCN)
add_library(GCN::C ALIAS GCNC)
add_library(GCN::Plugin ALIAS GCNPlugin)
add_library(GCN::Runtime ALIAS gcn_runtime)
foreach(tool IN LISTS tools)
  add_executable(GCN::${tool} ALIAS ${tool})
endforeach()

if(NOT GCN_INSTALL)
  return()
endif()

set_target_properties(${tools} GCN GCNPlugin gcn_runtime PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib;${LLVM_LIBRARY_DIR}")
install(TARGETS GCN gcn_runtime LIBRARY DESTINATION lib COMPONENT library)
install(TARGETS ${tools} GCNPlugin RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY include/ ${GCN_BINARY_INCLUDE_DIR}/ DESTINATION include
  FILES_MATCHING PATTERN *.h PATTERN *.def PATTERN *.pdll PATTERN *.h.inc PATTERN *Enum.inc
  PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY docs examples DESTINATION share/doc/mlir-gcn USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE)
install(FILES README.md DESTINATION share/doc/mlir-gcn)

# The Python package, where Debian's Python looks for it. It finds the libraries beside it.
set(python_dir lib/python3/dist-packages)
set(python_links ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${python_links})
file(CREATE_LINK ../../../libGCN.so.${GCN_SOVERSION} ${python_links}/libGCN.so SYMBOLIC)
file(CREATE_LINK ../../../libgcn_runtime.so ${python_links}/libgcn_runtime.so SYMBOLIC)
install(DIRECTORY python/mlir_gcn DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)
install(FILES ${python_links}/libGCN.so ${python_links}/libgcn_runtime.so
  DESTINATION ${python_dir}/mlir_gcn)

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/GCNConfig.cmake.in package/GCNConfig.cmake
  INSTALL_DESTINATION lib/cmake/GCN)
write_basic_package_version_file(package/GCNConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/GCN)

if(NOT GCN_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mlir-gcn maintainers" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "AMDGPU backend whose machine code is MLIR")
set(CPACK_PACKAGE_DESCRIPTION
  "The compiler gcnc, a simulator, a plugin for mlir-opt, and a library with\nC, C++ and Python APIs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The opcode tables are copied from one release of LLVM, and another may number them differently.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm22 (>= 1:${LLVM_PACKAGE_VERSION}~), libllvm22 (<< 1:${LLVM_PACKAGE_VERSION}.0)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mlir-22-tools, python3-numpy, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libmlir-22-dev, llvm-22-dev")
include(CPack)
