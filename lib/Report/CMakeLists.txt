gcn_add_library(GCNReport CodeSummary.cpp HTML.cpp Report.cpp LINK GCNBridge)
