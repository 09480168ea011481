gcn_add_library(GCNObject Assemble.cpp CodeObject.cpp Link.cpp Listing.cpp Relocatable.cpp
  LINK GCNBridge)
