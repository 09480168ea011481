target_sources(GCNSim PRIVATE
  Caches.cpp
  Clock.cpp
  Idioms.cpp
  Ordering.cpp
  RaceDetector.cpp
  Shadow.cpp)
