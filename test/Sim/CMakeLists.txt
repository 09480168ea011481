gcn_add_tool(gcn-sim-stress gcn-sim-stress.cpp LINK GCNSim)
