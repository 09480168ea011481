cmake_minimum_required(VERSION 3.20)
project(rule LANGUAGES CXX)

find_package(GCN 0.1 REQUIRED COMPONENTS CXX)

add_executable(rule rule.cpp)
target_link_libraries(rule PRIVATE GCN::GCN)
