set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ND4J_WARNINGS_AS_ERRORS})

# Designated initialisers leave fields out on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Only an explicit fma fuses, so that every SIMD level rounds alike.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition)

if(ND4J_MARCH)
  add_compile_options(-march=${ND4J_MARCH})
endif()
if(ND4J_SANITIZERS)
  add_compile_options(-fsanitize=${ND4J_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  add_link_options(-fsanitize=${ND4J_SANITIZERS})
endif()
