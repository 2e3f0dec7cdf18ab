cmake_minimum_required(VERSION 3.25)
project(run_model LANGUAGES CXX)

find_package(nd4j 0.1 REQUIRED)
add_executable(run_model run_model.cpp)
target_link_libraries(run_model PRIVATE nd4j::nd4j)
