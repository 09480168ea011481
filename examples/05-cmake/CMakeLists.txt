cmake_minimum_required(VERSION 3.20)
project(kernels LANGUAGES C)

set(GCN_URL "" CACHE STRING "A git repository of mlir-gcn to build; empty for an installed copy")
set(GCN_TAG main CACHE STRING "Its branch, tag or commit")

# Both ways give the same targets.
if(GCN_URL)
  include(FetchContent)
  FetchContent_Declare(GCN GIT_REPOSITORY ${GCN_URL} GIT_TAG ${GCN_TAG})
  FetchContent_MakeAvailable(GCN)
else()
  find_package(GCN 0.1 REQUIRED)
endif()

set(kernel ${PROJECT_SOURCE_DIR}/../common/saxpy.mlir)
add_custom_command(OUTPUT saxpy.hsaco
  COMMAND GCN::gcnc ${kernel} --mcpu=gfx942 -o saxpy.hsaco
  DEPENDS GCN::gcnc ${kernel}
  VERBATIM)
add_custom_target(saxpy ALL DEPENDS saxpy.hsaco)

add_executable(version version.c)
target_link_libraries(version PRIVATE GCN::C)
