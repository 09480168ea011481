gcn_add_tool(gcn-unit-tests BuilderTest.cpp CompilerTest.cpp MachineTest.cpp
  LINK GCN GTest::gtest_main)
