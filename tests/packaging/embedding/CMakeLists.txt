cmake_minimum_required(VERSION 3.25)
project(distances LANGUAGES CXX)

find_package(spk 0.1 REQUIRED)
add_executable(distances distances.cpp)
target_link_libraries(distances PRIVATE spk::spk)
