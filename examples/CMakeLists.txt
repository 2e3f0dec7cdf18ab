find_package(ZLIB REQUIRED)

add_executable(train_classifier classifier/train_classifier.cpp classifier/dataset.cpp)
target_link_libraries(train_classifier PRIVATE nd4j::nd4j ZLIB::ZLIB)

add_executable(add_rows add_rows.c)
target_link_libraries(add_rows PRIVATE nd4j::nd4j)
set_target_properties(add_rows PROPERTIES LINKER_LANGUAGE CXX)

add_executable(quick_start quick_start.cpp)
target_link_libraries(quick_start PRIVATE nd4j::nd4j)

add_custom_target(examples DEPENDS train_classifier add_rows quick_start)
