find_package(CLI11 REQUIRED)
find_package(fmt 11 REQUIRED)

add_executable(nd4j_command main.cpp commands.cpp bench.cpp dot.cpp text.cpp)
set_target_properties(nd4j_command PROPERTIES OUTPUT_NAME nd4j RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(nd4j_command PRIVATE nd4j::nd4j CLI11::CLI11 fmt::fmt)
