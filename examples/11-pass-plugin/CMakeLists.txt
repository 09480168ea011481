cmake_minimum_required(VERSION 3.20)
project(fuse LANGUAGES CXX)

find_package(GCN 0.1 REQUIRED COMPONENTS CXX)

add_library(Fuse MODULE Fuse.cpp)
target_link_libraries(Fuse PRIVATE GCN::GCN)
