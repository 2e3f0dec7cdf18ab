file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp array/*.cpp legacy/*.cpp ops/*.cpp io/*.cpp)
file(GLOB flat_sources CONFIGURE_DEPENDS backend/*.cpp abi/*.cpp abi/${ND4J_CHIP}/*.cpp)

add_library(nd4j ${sources} ${flat_sources})
add_library(nd4j::nd4j ALIAS nd4j)
# Before version 1, each minor release may change the C++ ABI.
set_target_properties(nd4j PROPERTIES OUTPUT_NAME ${ND4J_LIBRARY_NAME} VERSION ${PROJECT_VERSION}
                                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(nd4j PUBLIC cxx_std_20)
target_include_directories(nd4j PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(core/settings.cpp PROPERTIES COMPILE_DEFINITIONS ND4J_VERSION="${PROJECT_VERSION}")

find_package(fmt 11 REQUIRED)
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
target_include_directories(nd4j SYSTEM PRIVATE ${ZIP_INCLUDE_DIR})
target_link_libraries(nd4j PRIVATE fmt::fmt ${ZIP_LIBRARY})
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
set_property(SOURCE io/tensors.cpp PROPERTY COMPILE_OPTIONS -isystem ${DLPACK_INCLUDE_DIR})

# Static dependencies stay private, so that a host's own BLAS cannot collide with ours.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(nd4j PRIVATE LINKER:--exclude-libs,ALL LINKER:--version-script=${exports}
                    LINKER:-Bsymbolic-functions LINKER:--no-undefined)
set_target_properties(nd4j PROPERTIES LINK_DEPENDS ${exports})

add_subdirectory(ops)
add_subdirectory(backend/${ND4J_CHIP})
add_subdirectory(graph)
