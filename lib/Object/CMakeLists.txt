gcn_add_library(GCNObject Link.cpp LINK LLVM)
