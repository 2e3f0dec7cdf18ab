find_package(flatbuffers REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/graph_generated.h)
add_custom_command(OUTPUT ${generated} DEPENDS format/graph.fbs VERBATIM
                   COMMAND flatbuffers::flatc --cpp -o ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/format/graph.fbs)

# Only these files see FlatBuffers, whose headers are all that they need.
file(GLOB format_sources CONFIGURE_DEPENDS format/*.cpp)
add_library(nd4j_graph_format OBJECT ${format_sources} ${generated})
target_include_directories(nd4j_graph_format PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/blas)
target_include_directories(nd4j_graph_format SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
                           $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(nd4j_graph_format PRIVATE fmt::fmt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp patterns/*.cpp)
target_sources(nd4j PRIVATE ${sources})
target_link_libraries(nd4j PRIVATE $<BUILD_INTERFACE:nd4j_graph_format>)
