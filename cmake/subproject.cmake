# Under FetchContent or add_subdirectory, the host's compiler and libraries may be too old to build with. So the build
# script makes a relocatable install with the pinned ones, and nd4j::nd4j stands for that.
set(prefix ${PROJECT_BINARY_DIR}/install)
set(library ${prefix}/lib/lib${ND4J_LIBRARY_NAME}.so)
file(GLOB_RECURSE sources ${PROJECT_SOURCE_DIR}/blas/* ${PROJECT_SOURCE_DIR}/include/*)
add_custom_command(OUTPUT ${library} DEPENDS ${sources} USES_TERMINAL VERBATIM
                   COMMAND ${PROJECT_SOURCE_DIR}/buildnativeoperations.sh --chip ${ND4J_CHIP} --name ${ND4J_LIBRARY_NAME}
                           --prefix ${prefix})
add_custom_target(nd4j_build DEPENDS ${library})

add_library(nd4j::nd4j SHARED IMPORTED GLOBAL)
add_dependencies(nd4j::nd4j nd4j_build)
set_target_properties(nd4j::nd4j PROPERTIES IMPORTED_LOCATION ${library} INTERFACE_COMPILE_FEATURES cxx_std_20
                      INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
