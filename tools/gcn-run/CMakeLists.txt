gcn_add_tool(gcn-run gcn-run.cpp Profile.cpp ProfilePage.cpp LINK GCNSim GCNTools)
