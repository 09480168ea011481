cmake_minimum_required(VERSION 3.20)
project(schedule LANGUAGES CXX)

find_package(GCN 0.1 REQUIRED COMPONENTS CXX)

add_executable(schedule schedule.cpp)
target_link_libraries(schedule PRIVATE GCN::GCN)
