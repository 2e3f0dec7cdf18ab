find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(time_rows time_rows.cpp)
target_link_libraries(time_rows PRIVATE nd4j::nd4j OpenMP::OpenMP_CXX)

add_executable(time_ops time_ops.cpp)
target_link_libraries(time_ops PRIVATE nd4j::nd4j)

if(ND4J_CHIP STREQUAL "cuda")
  add_executable(time_compiles time_compiles.cpp ${PROJECT_SOURCE_DIR}/blas/core/error.cpp)
  target_link_libraries(time_compiles PRIVATE nd4j::nd4j nd4j_kernel_compiler)
endif()
