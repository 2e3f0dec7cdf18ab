file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(nd4j PRIVATE ${sources})

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(hwy 1.2 REQUIRED)
find_package(sleef 3.6 REQUIRED)
find_path(OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas REQUIRED)
find_library(OPENBLAS_LIBRARY libopenblas.a REQUIRED)
find_library(FORTRAN_RUNTIME libgfortran.so.5 REQUIRED)
target_include_directories(nd4j SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})
target_link_libraries(nd4j PRIVATE OpenMP::OpenMP_CXX hwy::hwy hwy::hwy_contrib sleef::sleef ${OPENBLAS_LIBRARY}
                                   ${FORTRAN_RUNTIME})
target_link_options(nd4j PRIVATE LINKER:--as-needed)

# Each Highway target recompiles every kernel, so keep only the baseline, AVX2 and AVX-512.
target_compile_definitions(nd4j PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_AVX2|HWY_AVX3|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR))")

if(ND4J_ONEDNN)
  find_package(dnnl 3 REQUIRED)
  target_link_libraries(nd4j PRIVATE DNNL::dnnl)
  target_compile_definitions(nd4j PRIVATE ND4J_ONEDNN)
endif()

# The tests' variants of this library. They are added here, where the targets of the packages above are visible.
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(${PROJECT_SOURCE_DIR}/jvm/cuda/host_device host_device EXCLUDE_FROM_ALL)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests_cpu/reduced reduced EXCLUDE_FROM_ALL)
endif()
