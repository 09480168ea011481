include_directories(.)
add_compile_definitions(GCN_VERSION="${PROJECT_VERSION}")

gcn_add_tool(gcnc gcnc/gcnc.cpp LINK GCN)
gcn_add_tool(gcn-opt gcn-opt/gcn-opt.cpp LINK GCN)
gcn_add_tool(gcn-translate gcn-translate/gcn-translate.cpp LINK GCN)
