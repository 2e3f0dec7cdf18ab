find_package(CLI11 REQUIRED)
find_package(fmt 11 REQUIRED)

add_executable(nd4j_command main.cpp commands.cpp bench.cpp dot.cpp text.cpp)
set_target_properties(nd4j_command PROPERTIES OUTPUT_NAME nd4j RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(nd4j_command PRIVATE nd4j::nd4j CLI11::CLI11 fmt::fmt)

add_executable(minifier EXCLUDE_FROM_ALL minifier.cpp text.cpp)
set_target_properties(minifier PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/blas)
target_link_libraries(minifier PRIVATE nd4j::nd4j CLI11::CLI11 fmt::fmt)
# It spends no time in its own code, and optimising CLI11 is slow.
target_compile_options(minifier PRIVATE -O0)
