find_program(GCN_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
if(NOT GCN_LIT)
  message(STATUS "lit was not found: no check-gcn target")
  return()
endif()

add_subdirectory(Sim)

find_package(GTest)
if(GTest_FOUND)
  add_subdirectory(Unit)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
get_property(test_depends GLOBAL PROPERTY GCN_TEST_DEPENDS)
add_custom_target(check-gcn
  COMMAND ${GCN_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${test_depends}
  USES_TERMINAL)
