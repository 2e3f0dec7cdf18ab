find_package(CUDAToolkit 13.0 REQUIRED)

# The formulas and the kernel templates go to NVRTC as text.
set(blas ${PROJECT_SOURCE_DIR}/blas)
file(GLOB embedded RELATIVE ${blas} CONFIGURE_DEPENDS ${blas}/formulas/*.h kernels/*.cuh)
list(REMOVE_ITEM embedded formulas/catalogue.h)
foreach(header ${embedded})
  file(READ ${blas}/${header} text)
  string(APPEND header_names "\"${header}\",\n")
  string(APPEND header_texts "R\"header(${text})header\",\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${blas}/${header})
endforeach()
string(SHA1 headers_digest "${header_texts}")
configure_file(kernel_headers.h.in ${PROJECT_BINARY_DIR}/include/kernel_headers.h @ONLY)

# Apart, so that tests can compile kernels on a machine with no GPU.
set(compiler_sources source.cpp compile.cpp disk_cache.cpp)
add_library(nd4j_kernel_compiler OBJECT ${compiler_sources})
target_include_directories(nd4j_kernel_compiler PUBLIC ${PROJECT_SOURCE_DIR}/include ${blas} PRIVATE ${PROJECT_BINARY_DIR}/include)
target_link_libraries(nd4j_kernel_compiler PUBLIC fmt::fmt CUDA::nvrtc)

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp *.cu)
list(REMOVE_ITEM sources ${compiler_sources})
target_sources(nd4j PRIVATE ${sources})
# conda puts cuDNN beside the toolkit's own folders.
cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH compilers)
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${compilers}/../include ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
find_library(CUDNN_LIBRARY cudnn HINTS ${compilers}/../lib ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
target_include_directories(nd4j SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(nd4j PRIVATE $<BUILD_INTERFACE:nd4j_kernel_compiler> CUDA::nvrtc CUDA::cudart_static CUDA::cublas
                                   CUDA::cusolver ${CUDNN_LIBRARY})
target_compile_options(nd4j PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--fmad=false>")

# Files of for_each bodies go through nvcc.
get_target_property(all_sources nd4j SOURCES)
foreach(source ${all_sources})
  file(STRINGS ${source} bodies REGEX "ND4J_BODY" LIMIT_COUNT 1)
  if(bodies)
    set_source_files_properties(${source} TARGET_DIRECTORY nd4j PROPERTIES LANGUAGE CUDA)
  endif()
endforeach()
