file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(runtests PRIVATE ${sources} ${PROJECT_SOURCE_DIR}/blas/core/error.cpp)
find_package(CUDAToolkit REQUIRED)
target_link_libraries(runtests PRIVATE nd4j_kernel_compiler CUDA::cudart_static)
