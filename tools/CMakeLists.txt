include_directories(.)
add_compile_definitions(GCN_VERSION="${PROJECT_VERSION}")

gcn_add_tool(gcnc gcnc/gcnc.cpp LINK GCN)
gcn_add_tool(gcn-opt gcn-opt/gcn-opt.cpp LINK GCN)
gcn_add_tool(gcn-translate gcn-translate/gcn-translate.cpp LINK GCN)

add_library(GCNPlugin MODULE plugin/GCNPlugin.cpp)
gcn_configure_target(GCNPlugin)
target_link_libraries(GCNPlugin PRIVATE GCN)
set_target_properties(GCNPlugin PROPERTIES PREFIX "")
set_property(GLOBAL APPEND PROPERTY GCN_TEST_DEPENDS GCNPlugin)
