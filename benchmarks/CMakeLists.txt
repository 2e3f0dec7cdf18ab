find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(time_rows time_rows.cpp)
target_link_libraries(time_rows PRIVATE nd4j::nd4j OpenMP::OpenMP_CXX)
