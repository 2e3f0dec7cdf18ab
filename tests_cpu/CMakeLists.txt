find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(runtests ${sources})
set_target_properties(runtests PROPERTIES RUNTIME_OUTPUT_DIRECTORY layers_tests)
target_include_directories(runtests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Tests spend their time in the library, and optimising them would triple the build.
target_compile_options(runtests PRIVATE -O0)
target_link_libraries(runtests PRIVATE nd4j::nd4j GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(runtests examples nd4j_command minifier)
set_property(SOURCE project/commands.cpp PROPERTY COMPILE_DEFINITIONS ND4J_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
             ND4J_BUILD_DIR="${PROJECT_BINARY_DIR}" ND4J_LIBRARY="$<TARGET_LINKER_FILE:nd4j>")
set_property(SOURCE io/dlpack_test.cpp PROPERTY COMPILE_OPTIONS -isystem ${DLPACK_INCLUDE_DIR})
find_package(flatbuffers REQUIRED)
set_property(SOURCE graph/builder.cpp PROPERTY COMPILE_OPTIONS
             -isystem $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
