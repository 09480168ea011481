cmake_minimum_required(VERSION 3.20)
project(embed LANGUAGES CXX)

find_package(GCN 0.1 REQUIRED COMPONENTS CXX)

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE GCN::GCN)
