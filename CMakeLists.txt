cmake_minimum_required(VERSION 3.25)
project(nd4j VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_SHARED_LIBS "Build a shared library" ON)
option(ND4J_ONEDNN "Use oneDNN" ON)
option(ND4J_WARNINGS_AS_ERRORS "Stop at compiler warnings" OFF)
set(ND4J_LIBRARY_NAME nd4jcpu CACHE STRING "File name of the library, without prefix and suffix")
set(ND4J_MARCH "" CACHE STRING "Least CPU to run on, as a -march value")
set(ND4J_SANITIZERS "" CACHE STRING "A -fsanitize list")

include(cmake/compiler.cmake)
add_subdirectory(blas)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(tests_cpu EXCLUDE_FROM_ALL)
endif()
