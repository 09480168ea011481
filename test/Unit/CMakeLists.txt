gcn_add_tool(gcn-unit-tests BuilderTest.cpp CompilerTest.cpp ErrataTest.cpp HostTest.cpp
  ImmediateTest.cpp MachineTest.cpp RecoveryTest.cpp StrategyTest.cpp LINK GCN GTest::gtest_main)
gcn_add_tool(gcn-soak-test SoakTest.cpp LINK GCN GTest::gtest_main)
