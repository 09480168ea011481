gcn_add_tool(gcn-run gcn-run.cpp LINK GCNSim GCNTools)
