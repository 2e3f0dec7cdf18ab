set(ND4J_OP_SELECTION "" CACHE FILEPATH "A header from minifier, to keep only the named ops in it")

# A selection changes one object, and the linker drops those that nothing refers to any longer.
set(selection ops/every_op.h)
if(ND4J_OP_SELECTION)
  set(selection ${ND4J_OP_SELECTION})
  target_link_options(nd4j PRIVATE LINKER:--gc-sections)
endif()
set_property(SOURCE catalogue.cpp TARGET_DIRECTORY nd4j PROPERTY COMPILE_DEFINITIONS ND4J_OP_SELECTION="${selection}")
