target_sources(GCNSim PRIVATE Hazards.h)
