gcn_add_library(GCNTools Files.cpp Startup.cpp LINK LLVM)
target_include_directories(GCNTools PUBLIC .)
target_compile_definitions(GCNTools PRIVATE GCN_VERSION="${PROJECT_VERSION}")

gcn_add_tool(gcnc gcnc/gcnc.cpp LINK GCN GCNTools)
gcn_add_tool(gcn-opt gcn-opt/gcn-opt.cpp LINK GCN GCNTools)
gcn_add_tool(gcn-translate gcn-translate/gcn-translate.cpp LINK GCN GCNTools)

add_library(GCNPlugin MODULE plugin/GCNPlugin.cpp)
gcn_configure_target(GCNPlugin)
target_compile_definitions(GCNPlugin PRIVATE GCN_VERSION="${PROJECT_VERSION}")
target_link_libraries(GCNPlugin PRIVATE GCN)
set_target_properties(GCNPlugin PROPERTIES PREFIX "")
set_property(GLOBAL APPEND PROPERTY GCN_TEST_DEPENDS GCNPlugin)
