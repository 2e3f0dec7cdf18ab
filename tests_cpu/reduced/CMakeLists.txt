# What `--operations "add;square"` builds, but beside the whole library, so that a test can load it in its place.
add_custom_command(OUTPUT selection.h DEPENDS minifier VERBATIM COMMAND minifier --operations add --operations square -o selection)

add_library(reduced_library SHARED ${PROJECT_SOURCE_DIR}/blas/ops/catalogue.cpp selection.h
            "$<FILTER:$<TARGET_OBJECTS:nd4j>,EXCLUDE,/ops/catalogue>" $<TARGET_OBJECTS:nd4j_graph_format>)
target_compile_definitions(reduced_library PRIVATE ND4J_OP_SELECTION="${CMAKE_CURRENT_BINARY_DIR}/selection.h")
target_include_directories(reduced_library PRIVATE $<TARGET_PROPERTY:nd4j,INCLUDE_DIRECTORIES>)
get_target_property(libraries nd4j LINK_LIBRARIES)
target_link_libraries(reduced_library PRIVATE ${libraries})
target_link_options(reduced_library PRIVATE $<TARGET_PROPERTY:nd4j,LINK_OPTIONS> LINKER:--gc-sections)
set_target_properties(reduced_library PROPERTIES OUTPUT_NAME ${ND4J_LIBRARY_NAME}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/reduced)
get_target_property(soversion nd4j SOVERSION)
set_target_properties(reduced_library PROPERTIES SOVERSION ${soversion})
