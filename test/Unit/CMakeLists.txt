gcn_add_tool(gcn-unit-tests BuilderTest.cpp CompilerTest.cpp HostTest.cpp ErrataTest.cpp MachineTest.cpp
  LINK GCN GTest::gtest_main)
gcn_add_tool(gcn-soak-test SoakTest.cpp LINK GCN GTest::gtest_main)
