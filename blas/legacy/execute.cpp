// Checks a legacy call, and arranges its operands as the tables expect them.

#include <fmt/format.h>

#include <bit>

#include "legacy/legacy.h"
#include "legacy/pairing.h"
#include "legacy/tables.h"

namespace nd4j::legacy {
namespace {

// What y is to x.
enum class Second : uint8_t { None, Number, NumberPerTad, Paired, Broadcast, PairedTads, AllTads };
// The dtypes that z may have.
enum class Result : uint8_t { Same, SameFloat, Float, Bool, Index, Any };

struct Family {
  std::string_view name;
  Second second;
  Result result;
  // One of these is set.
  const Table<MapOp>* maps = nullptr;
  const Table<ReduceOp>* reductions = nullptr;
  const Table<RandomOp>* randoms = nullptr;
};

// In the order of Nd4jFamily.
constexpr Family kFamilies[] = {
    {"transform_same", Second::None, Result::Same, &kTransformSame},
    {"transform_float", Second::None, Result::Float, &kTransformFloat},
    {"transform_strict", Second::None, Result::SameFloat, &kTransformStrict},
    {"transform_bool", Second::None, Result::Bool, &kTransformBool},
    {"transform_any", Second::None, Result::Any, &kTransformAny},
    {"scalar", Second::Number, Result::Same, &kScalar},
    {"scalar_bool", Second::Number, Result::Bool, &kComparisons},
    {"scalar", Second::NumberPerTad, Result::Same, &kScalar},
    {"scalar_bool", Second::NumberPerTad, Result::Bool, &kComparisons},
    {"pairwise", Second::Paired, Result::Same, &kPairwise},
    {"pairwise_bool", Second::Paired, Result::Bool, &kComparisons},
    {"broadcast", Second::Broadcast, Result::Same, &kBroadcast},
    {"broadcast_bool", Second::Broadcast, Result::Bool, &kComparisons},
    {"reduce_float", Second::None, Result::Float, nullptr, &kReduceFloat},
    {"reduce_same", Second::None, Result::Same, nullptr, &kReduceSame},
    {"reduce_bool", Second::None, Result::Bool, nullptr, &kReduceBool},
    {"reduce_long", Second::None, Result::Index, nullptr, &kReduceLong},
    {"reduce3", Second::PairedTads, Result::Float, nullptr, &kReduce3},
    {"reduce3", Second::AllTads, Result::Float, nullptr, &kReduce3},
    {"index_reduce", Second::None, Result::Index, nullptr, &kIndexReduce},
    {"summary_stats", Second::None, Result::Float, nullptr, &kSummaryStats},
    {"random", Second::None, Result::Float, nullptr, nullptr, &kRandom},
};
static_assert(std::size(kFamilies) == ND4J_RANDOM + 1);

const NDArray& present(const NDArray* array, const char* name) {
  require(array != nullptr, "needs {}, but got none", name);
  return *array;
}

void check_dtypes(const Call& call, const Family& family) {
  const NDArray& x = present(call.x, "x");
  const NDArray& z = present(call.z, "z");
  require(x.dtype() != DType::Utf8 && z.dtype() != DType::Utf8, "needs numbers, but x is {} and z is {}", x, z);
  if (family.second != Second::None) {
    const NDArray& y = present(call.y, "y");
    require(y.dtype() == x.dtype() || y.dtype() == DType::Bool, "y {} needs the dtype of x {}", y, x);
  }
  switch (family.result) {
    case Result::SameFloat: require(is_float(x.dtype()), "x {} needs a float dtype", x); [[fallthrough]];
    case Result::Same: return require(z.dtype() == x.dtype(), "z {} needs the dtype of x {}", z, x);
    case Result::Float: return require(is_float(z.dtype()), "z {} needs a float dtype", z);
    case Result::Bool: return require(z.dtype() == DType::Bool, "z {} needs dtype bool", z);
    case Result::Index:
      return require(z.dtype() == DType::Int64 || z.dtype() == DType::Int32, "z {} needs dtype int64 or int32", z);
    case Result::Any: return;
  }
}

Operands operands_of(const Call& call, const Family& family, const NDArray& x, const NDArray& y) {
  if (family.result != Result::Float) {
    return {x, y, {call.params, x.dtype(), call.double_params}, is_float(x.dtype()) ? x.dtype() : DType::Float64};
  }
  const DType result = call.z->dtype();
  return {x, y, {call.params, result, call.double_params}, promote(compute_type(real_type(x.dtype())), result)};
}

// y, shaped to broadcast against x: it spans the given axes of x and is repeated along the others.
NDArray spanning(const NDArray& y, const NDArray& x, AxisSet axes) {
  const Dims shape = reduced_shape(x.shape(), ~axes, true);
  require(y.size() == element_count(shape), "y {} needs {} elements, to span {} of x {}", y, element_count(shape),
          shape, x);
  return y.reshape(shape);
}

void run(const Call& call, const Family& family, const MapOp& op) {
  check_dtypes(call, family);
  const NDArray& x = *call.x;
  const NDArray& y = family.second == Second::None ? x : *call.y;
  const NDArray& z = *call.z;
  if (x.size() == 0) return require(z.size() == 0, "z {} needs as many elements as x {}", z, x);
  const auto write = [&](const NDArray& first, const NDArray& second, const NDArray& result) {
    result.assign(op.value(operands_of(call, family, first, second)));
  };
  // Java's assign checks no shapes. Of the unequal lengths, those that broadcast have a clear meaning.
  if (family.result == Result::Any && z.size() > x.size()) return write(x, y, z);
  require(z.size() == x.size(), "z {} needs as many elements as x {}", z, x);

  if (family.second == Second::Broadcast || family.second == Second::NumberPerTad) {
    const AxisSet axes = resolve_axes(call.axes, x.rank());
    const NDArray spread = spanning(y, x, family.second == Second::Broadcast ? axes : ~axes);
    return write_as(z, x.shape(), [&](const NDArray& result) { write(x, spread, result); });
  }

  const bool is_number = y.size() == 1;
  require(is_number || family.second != Second::Number, "y {} needs to be one number", y);
  // SameDiff sends its logical ops here, whatever their shapes.
  if (family.result == Result::Bool && !is_number && y.size() < x.size() && z.shape() == x.shape())
    return write(x, y.broadcast(x.shape()), z);
  require(is_number || y.size() == x.size(), "y {} needs one element, or as many as x {}", y, x);
  if (z.shape() == x.shape() && (is_number || y.shape() == x.shape())) return write(x, y, z);
  const Dims& shape = pairing_shape({&z, &x, is_number ? &x : &y});
  const NDArray first = x.reshape(shape);
  const NDArray second = is_number ? y : &y == &x ? first : y.reshape(shape);
  write_as(z, shape, [&](const NDArray& result) { write(first, second, result); });
}

// Two operands that broadcast against each other, and the axes to reduce.
struct ArrangedTads {
  NDArray x;
  NDArray y;
  AxisSet axes;
};

// The TADs of each operand along its own axes, moved last. y's take the shape of x's.
ArrangedTads arrange_own_tads(const NDArray& x, const NDArray& y, std::span<const int64_t> axes, Second second) {
  const AxisSet x_axes = resolve_axes(axes, x.rank());
  const AxisSet y_axes = resolve_axes(axes, y.rank());
  const Dims tad = reduced_shape(x.shape(), ~x_axes, false);
  require(element_count(tad) * y.tad_count(y_axes) == y.size(), "the TADs of x {} and y {} along {} differ in length",
          x, y, Dims(axes));

  NDArray first = tads_last(x, x_axes);
  Dims shape = first.shape();
  if (second == Second::AllTads) {
    shape = reduced_shape(y.shape(), y_axes, false);
    const int kept = x.rank() - std::popcount(x_axes);
    for (size_t added = 0; added < shape.size(); ++added) first = first.expand_dims(kept);
    shape.append(tad.begin(), tad.end());
    for (int added = 0; added < kept; ++added) shape.insert(shape.begin(), 1);
  }
  return {first, tads_last(y, y_axes).reshape(shape), all_axes(shape.size()) & ~all_axes(shape.size() - tad.size())};
}

// With equal lengths TAD i meets TAD i. Otherwise the shorter operand is one TAD, which meets each of the longer's.
ArrangedTads arrange_tads(const NDArray& x, const NDArray& y, std::span<const int64_t> given, Second second) {
  if (second == Second::AllTads) return arrange_own_tads(x, y, given, second);
  const NDArray& longer = y.size() > x.size() ? y : x;
  const AxisSet axes = resolve_axes(given, longer.rank());
  if (x.shape() == y.shape()) return {x, y, axes};
  if (x.size() != y.size()) {
    const Dims tad = reduced_shape(longer.shape(), ~axes, true);
    require(element_count(tad) == std::min(x.size(), y.size()),
            "x {} and y {} need equal lengths, or the shorter needs the {} elements of one TAD", x, y,
            element_count(tad));
    return &longer == &x ? ArrangedTads{x, y.reshape(tad), axes} : ArrangedTads{x.reshape(tad), y, axes};
  }
  if (x.tad_count(axes) > 1) return arrange_own_tads(x, y, given, second);
  const Dims& shape = pairing_shape({&x, &y});
  return {x.reshape(shape), y.reshape(shape), all_axes(shape.size())};
}

void run(const Call& call, const Family& family, const ReduceOp& op) {
  check_dtypes(call, family);
  const NDArray& z = *call.z;
  if (call.x->size() == 0) {
    if (!std::isinf(op.of_nothing)) return z.assign(op.of_nothing);
    return z.assign(op.of_nothing < 0 ? lowest_value(z.dtype()) : highest_value(z.dtype()));
  }
  const auto reduce = [&](const NDArray& x, const NDArray& y, const Dims& shape, AxisSet axes) {
    const Dims kept = reduced_shape(shape, axes, true);
    require(z.size() == element_count(kept), "z {} needs {} elements, for a result of shape {}", z, element_count(kept),
            reduced_shape(shape, axes, false));
    write_as(z, kept, [&](const NDArray& result) {
      op.run({operands_of(call, family, x, y), result, axes, call.bias_corrected});
    });
  };
  if (family.second == Second::None) {
    return reduce(*call.x, *call.x, call.x->shape(), resolve_axes(call.axes, call.x->rank()));
  }
  require(call.y->size() > 0, "y {} is empty, but x {} is not", *call.y, *call.x);
  const auto [x, y, axes] = arrange_tads(*call.x, *call.y, call.axes, family.second);
  reduce(x, y, broadcast_shapes(x.shape(), y.shape()), axes);
}

void draw(const Call& call, const RandomOp& op) {
  using enum RandomInputs;
  const NDArray& z = *call.z;
  const RandomInputs inputs = op.inputs;
  std::optional<NDArray> x;
  std::optional<NDArray> y;
  if (inputs == X || inputs == XAndY || inputs == Lists || (inputs == OptionalX && call.x != nullptr)) {
    x = present(call.x, "x");
  }
  const bool has_y = call.y != nullptr && call.y->data() != z.data();
  if (inputs == XAndY || inputs == Lists || ((inputs == OptionalY || inputs == OptionalList) && has_y)) {
    y = present(call.y, "y");
  }

  // ND4J counts along memory, even in column-major order, if the operands all lie alike.
  bool by_columns = z.order() == Order::F;
  const bool is_paired = inputs != Lists && inputs != OptionalList;
  for (std::optional<NDArray>* operand : {&x, &y}) {
    if (!*operand) continue;
    const NDArray& array = **operand;
    require(array.dtype() == z.dtype(), "operand {} needs the dtype of z {}", array, z);
    if (!is_paired) continue;
    require(array.size() == z.size(), "operand {} needs as many elements as z {}", array, z);
    by_columns &= inputs == OptionalY || (array.shape() == z.shape() && array.is_dense(Order::F));
    *operand = array.reshape(z.shape());
  }
  for (std::optional<NDArray>* operand : {&x, &y}) {
    if (*operand && is_paired && by_columns) *operand = (*operand)->T();
  }
  op.run({x ? &*x : nullptr,
          y ? &*y : nullptr,
          by_columns ? z.T() : z,
          {call.params, z.dtype(), call.double_params},
          *call.random});
}

void run(const Call& call, const Family& /*family*/, const RandomOp& op) {
  const NDArray& z = present(call.z, "z");
  require(is_float(z.dtype()), "z {} needs a float dtype", z);
  require(call.random != nullptr, "needs a random generator, but got none");
  if (z.size() > 0) draw(call, op);
  call.random->advance(z.size());
}

template <class Visit>
void visit_table(const Family& family, const Visit& visit) {
  if (family.maps != nullptr) return visit(*family.maps);
  if (family.reductions != nullptr) return visit(*family.reductions);
  visit(*family.randoms);
}

}  // namespace

void execute(const Call& call) {
  const auto index = static_cast<size_t>(call.family);
  require(index < std::size(kFamilies), "legacy op family {} is unknown", static_cast<int>(call.family));
  const Family& family = kFamilies[index];
  visit_table(family, [&](const auto& table) {
    const auto* op = table.find(call.op);
    require(op != nullptr, "{} op {} is unknown", family.name, call.op);
    try {
      run(call, family, *op);
    } catch (const Error& error) {
      throw Error(fmt::format("{} op {} ({})", family.name, call.op, op->name), error.cause());
    }
  });
}

Expr expression_of(const Call& call) {
  const Family& family = kFamilies[call.family];
  check_dtypes(call, family);
  const NDArray& x = *call.x;
  const NDArray y = family.second == Second::None        ? x
                    : family.second == Second::Broadcast ? spanning(*call.y, x, resolve_axes(call.axes, x.rank()))
                    : call.y->size() == 1                ? call.y->reshape({})
                                                         : *call.y;
  return cast(family.maps->find(call.op)->value(operands_of(call, family, x, y)), call.z->dtype());
}

bool exists(Nd4jFamily family, int op) {
  bool found = false;
  visit_table(kFamilies[family], [&](const auto& table) { found = table.find(op) != nullptr; });
  return found;
}

std::vector<ListedOp> list_ops() {
  std::vector<ListedOp> listed;
  for (const Family& family : kFamilies) {
    if (family.second == Second::NumberPerTad || family.second == Second::AllTads) continue;
    visit_table(family, [&](const auto& table) {
      for (int number = 0; number < table.kSize; ++number) {
        const auto* op = table.find(number);
        if (op != nullptr)
          listed.push_back({static_cast<Nd4jFamily>(&family - kFamilies), family.name, number, op->name});
      }
    });
  }
  return listed;
}

}  // namespace nd4j::legacy
