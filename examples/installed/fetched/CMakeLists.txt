cmake_minimum_required(VERSION 3.25)
project(run_model LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(nd4j GIT_REPOSITORY ${ND4J_REPOSITORY} GIT_TAG ${ND4J_COMMIT})
FetchContent_MakeAvailable(nd4j)
add_executable(run_model ../run_model.cpp)
target_link_libraries(run_model PRIVATE nd4j::nd4j)
