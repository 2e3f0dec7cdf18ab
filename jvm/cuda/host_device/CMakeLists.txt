# The CPU library's objects, behind host_device.cpp, whose definitions win by coming first. It takes the soname that
# libnd4jcuda has in the jar, so that a JVM which preloads it runs the real jar.
add_library(host_device_objects OBJECT host_device.cpp)
target_include_directories(host_device_objects PRIVATE $<TARGET_PROPERTY:nd4j,INCLUDE_DIRECTORIES>)
target_link_libraries(host_device_objects PRIVATE fmt::fmt)

add_library(host_device SHARED $<TARGET_OBJECTS:host_device_objects> $<TARGET_OBJECTS:nd4j>)
# It is defined after the backend, so its objects are not yet among the libraries below.
target_sources(host_device PRIVATE $<TARGET_OBJECTS:nd4j_graph_format>)
get_target_property(libraries nd4j LINK_LIBRARIES)
get_target_property(options nd4j LINK_OPTIONS)
target_link_libraries(host_device PRIVATE ${libraries})
target_link_options(host_device PRIVATE ${options} LINKER:--allow-multiple-definition)
set_target_properties(host_device PROPERTIES OUTPUT_NAME nd4jx_nd4jcuda LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/host_device)
