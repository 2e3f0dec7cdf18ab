#pragma once

// Legacy ops through their C entry points. In a row's arguments, `floats` are the extraParams, `ints` the dimensions,
// and the first of `bools` is biasCorrected.

#include "harness/abi.h"
#include "harness/tables.h"

namespace nd4j::test {

inline const DTypes kAllTypes = kNumberTypes + DTypes{DType::Bool};
inline const DTypes kWholeTypes = kIntegerTypes + DTypes{DType::Bool};

// Throws the call's error, if it sets one. With no dimensions, a reduction takes its whole-array entry point.
void run_legacy(Nd4jFamily family, int op, const std::vector<NDArray>& inputs, const NDArray& z,
                const OpArguments& arguments = {}, OpaqueRandomGenerator* state = nullptr);

// Registers the rows as tests of one op.
class LegacyTable {
 public:
  LegacyTable(Nd4jFamily family, int op, const std::string& name, const std::vector<Case>& rows,
              Form form = Form::General);

  static std::set<std::pair<Nd4jFamily, int>>& ops_with_value_rows();
};

// A generator with the state that Java derives from a seed.
std::shared_ptr<OpaqueRandomGenerator> seeded(int64_t seed);
// Random ops in tables start from this seed.
inline constexpr int64_t kSeed = 12345;

// The numbers as the dtype holds them.
std::vector<Number> stored_as(std::vector<Number> numbers, DType dtype);
// The limits of an integer dtype.
Number lowest_of(DType dtype);
Number highest_of(DType dtype);
// cond(value, other) of ND4J's conditions, by its definition.
bool meets(int mode, Number value, Number other, Number epsilon);

}  // namespace nd4j::test
