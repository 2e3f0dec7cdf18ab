#include "backend/repeated_map.h"

#include "backend/primitives.h"

namespace nd4j::backend {

// `map` caches its kernels, and a launch costs more than the rest of its planning.
struct RepeatedMap::Plan {};

RepeatedMap::RepeatedMap(const Program& program, std::span<const View* const> /*outputs*/) : program_(&program) {}

RepeatedMap::~RepeatedMap() = default;

void RepeatedMap::run(std::span<const View* const> outputs) { map(*program_, outputs); }

}  // namespace nd4j::backend
