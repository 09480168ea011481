target_sources(GCNSim PRIVATE
  FormRules.cpp
  Hazards.cpp
  Profile.cpp
  SequenceRules.cpp
  SpacingRules.cpp)
