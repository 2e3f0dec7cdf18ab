#pragma once

// The legacy ops: numbered loops, in families that each have their own C entry point.

#include <span>
#include <string_view>
#include <vector>

#include "nd4j/c_api.h"
#include "nd4j/ndarray.h"
#include "nd4j/random.h"

namespace nd4j::legacy {

// One call, on borrowed arrays. Those that the family does not take are null.
struct Call {
  Nd4jFamily family;
  int op;
  const NDArray* x = nullptr;
  const NDArray* y = nullptr;  // Also the scalar, or scalars, of the scalar families.
  const NDArray* z = nullptr;
  // As the caller gave them. None, or {INT32_MAX}, means all.
  std::span<const int64_t> axes;
  // In host memory, with no length, and of the dtype that ND4J uses for the family. May be null.
  const void* params = nullptr;
  // If not empty, these stand in for `params`.
  std::span<const double> double_params;
  bool bias_corrected = false;
  Random* random = nullptr;
};

// Checks the call, then writes z. Errors name the op.
void execute(const Call& call);

// What an op of an element-wise family would write to z, of which only the dtype counts. y broadcasts against x.
Expr expression_of(const Call& call);
bool exists(Nd4jFamily family, int op);

struct ListedOp {
  Nd4jFamily family;
  std::string_view family_name;  // Such as "transform_same".
  int number;
  std::string_view name;
};

// Every op, by family and number. The TAD and all-pairs forms of a family are not listed again.
std::vector<ListedOp> list_ops();

}  // namespace nd4j::legacy
