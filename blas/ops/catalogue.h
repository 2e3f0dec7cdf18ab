#pragma once

// The families of named ops that this build has: all of them, or those that an OpSelection needs.

#include "ops/families.h"

namespace nd4j::ops {

struct Family {
  std::string_view topic;
  std::string_view name;
  void (*add)(OpList&);
};

std::span<const Family> families();
OpList ops_of(const Family& family);

}  // namespace nd4j::ops
