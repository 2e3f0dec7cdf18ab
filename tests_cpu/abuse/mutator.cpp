#include "abuse/mutator.h"

#include <cfloat>
#include <cmath>

namespace nd4j::test {
namespace {

constexpr int64_t kVast = int64_t{1} << 40;

// Repeats the elements to fill the shape. One that is too large, or that no array can have, is ignored.
void reshape(Values& values, const Dims& shape) {
  const bool is_empty = std::ranges::count(shape, 0) > 0;
  if (shape.size() > kMaxRank || rough_count(shape) > (is_empty ? 0x1p56 : Mutator::kMostElements)) return;
  const size_t known = values.elements.size();
  values.shape = shape;
  values.elements.resize(element_count(shape));
  for (size_t i = known; i < values.elements.size(); ++i)
    values.elements[i] = known > 0 ? values.elements[i % known] : 0;
}

template <class Visit>
void for_each_array(Call& call, const Visit& visit) {
  std::ranges::for_each(call.inputs, visit);
  std::ranges::for_each(call.outputs, visit);
}

template <class List>
void print(std::ostream& stream, const char* name, const List& list) {
  if (list.empty()) return;
  stream << ' ' << name << " {";
  for (size_t i = 0; i < std::min<size_t>(list.size(), 24); ++i) stream << (i > 0 ? ", " : "") << list[i];
  stream << (list.size() > 24 ? ", ...}" : "}");
}

}  // namespace

double rough_count(const Dims& shape) {
  double count = 1;
  for (const int64_t extent : shape) count *= static_cast<double>(std::max<int64_t>(extent, 1));
  return count;
}

std::ostream& operator<<(std::ostream& stream, const Call& call) {
  stream.precision(19);
  for (const Values& input : call.inputs) {
    const DType dtype = input.dtype.value_or(DType::Float32);
    stream << ' ' << dtype << input.shape;
    if (!is_float(dtype) || input.elements.size() == 1) print(stream, "=", input.elements);
  }
  print(stream, "ints", call.arguments.ints);
  print(stream, "floats", call.arguments.floats);
  print(stream, "bools", call.arguments.bools);
  print(stream, "dtypes", call.arguments.dtypes);
  stream << " ->";
  for (const Values& output : call.outputs) stream << ' ' << output.dtype.value_or(DType::Float32) << output.shape;
  return stream;
}

Call Mutator::mutated(const Case& row) {
  Call call{row.inputs, row.expect, row.arguments};
  const DType dtype = pick(row.dtypes);
  for_each_array(call, [&](Values& values) { values.dtype = values.dtype.value_or(dtype); });
  for (int64_t left = one_in(2) ? 1 : 2 + below(3); left > 0; --left) {
    const int64_t choice = below(16);
    if (choice < 5) {
      resize_everywhere(call);
    } else if (choice < 9) {
      change_arguments(call.arguments);
    } else if (choice < 12 && !call.inputs.empty()) {
      change_elements(pick(call.inputs));
    } else if (choice == 12) {
      change_every_dtype(call);
    } else if (choice == 13) {
      change_every_rank(call);
    } else {
      spoil(call.inputs);
    }
  }
  return call;
}

void Mutator::spoil(std::vector<Values>& arrays) {
  if (arrays.empty() || one_in(4)) {
    change_list(arrays,
                [&] { return arrays.empty() || one_in(2) ? single(odd_integer()).as(any_dtype()) : pick(arrays); });
  } else if (one_in(3)) {
    pick(arrays).dtype = any_dtype();
  } else {
    change_shape(pick(arrays));
  }
}

// An extent changes wherever it appears, so that the shapes still agree. A vast one needs an empty axis beside it.
void Mutator::resize_everywhere(Call& call) {
  const std::vector<Values>& arrays = call.inputs.empty() ? call.outputs : call.inputs;
  if (arrays.empty()) return;
  const Dims shape = pick(arrays).shape;
  if (shape.empty()) return;
  const int64_t old = pick(shape);
  const int64_t other = pick(shape);
  const int64_t extent = odd_extent();
  const int64_t vast = extent == 0 && one_in(3) ? kVast : other;
  const bool in_numbers_too = one_in(3);
  for_each_array(call, [&](Values& values) {
    Dims resized = values.shape;
    std::ranges::replace(resized, old, extent);
    std::ranges::replace(resized, other, vast);
    reshape(values, resized);
    if (in_numbers_too && is_integer(values.dtype.value_or(DType::Bool)))
      std::ranges::replace(values.elements, old, extent);
  });
  if (in_numbers_too) std::ranges::replace(call.arguments.ints, old, extent);
}

void Mutator::change_every_rank(Call& call) {
  const size_t rank = call.inputs.empty() ? 0 : pick(call.inputs).shape.size();
  const int64_t choice = below(4);
  const int64_t extent = odd_extent();
  const size_t highest = kMaxRank - below(3);
  for_each_array(call, [&](Values& values) {
    Dims shape = values.shape;
    if (shape.size() != rank) return;
    if (choice == 0 && rank > 0) shape.erase(shape.begin());
    if (choice == 1) shape.insert(shape.begin(), extent);
    if (choice == 2) shape.push_back(extent);
    while (choice == 3 && shape.size() < highest) shape.insert(shape.begin(), 1);
    reshape(values, shape);
  });
}

void Mutator::change_every_dtype(Call& call) {
  if (call.inputs.empty()) return;
  const std::optional<DType> old = pick(call.inputs).dtype;
  const DType dtype = any_dtype();
  for_each_array(call, [&](Values& values) { values.dtype = values.dtype == old ? dtype : values.dtype; });
}

void Mutator::change_elements(Values& values) {
  if (values.elements.empty()) return;
  const bool is_whole = is_integer(values.dtype.value_or(DType::Bool));
  if (is_whole && one_in(2)) values.dtype = DType::Int64;
  const Number odd = is_whole || one_in(4) ? Number(odd_integer()) : Number(odd_float());
  if (one_in(4)) {
    std::ranges::fill(values.elements, odd);
  } else {
    pick(values.elements) = odd;
  }
}

void Mutator::change_shape(Values& values) {
  Dims shape = values.shape;
  if (one_in(8)) {
    shape = one_in(2) ? Dims{} : Dims{odd_extent()};
  } else {
    change_list(shape, [&] { return odd_extent(); });
  }
  reshape(values, shape);
}

void Mutator::change_arguments(OpArguments& arguments) {
  const int64_t choice = below(arguments.ints.size() + arguments.floats.size() + arguments.bools.size() + 5);
  if (choice == 0) {
    change_list(arguments.dtypes, [&] { return any_dtype(); });
  } else if (choice <= 1 + std::ssize(arguments.bools)) {
    change_list(arguments.bools, [&] { return one_in(2); });
  } else if (choice <= 2 + std::ssize(arguments.bools) + std::ssize(arguments.floats)) {
    change_list(arguments.floats, [&] { return odd_float(); });
  } else {
    change_list(arguments.ints, [&] { return odd_integer(); });
  }
}

template <class List, class Make>
void Mutator::change_list(List& list, const Make& make) {
  const int64_t choice = list.empty() ? 0 : below(10);
  if (choice < 2) {
    for (int64_t added = one_in(40) ? 40 : 1; added > 0; --added) list.push_back(make());
  } else if (choice == 2) {
    list.erase(list.begin() + below(list.size()));
  } else if (choice == 4 && list.size() > 1) {
    // A size and its stride, or a start and its end, are often in trouble only together.
    const auto value = make();
    for (int64_t i = below(3) + 2; i > 0; --i) pick(list) = value;
  } else if (choice == 3) {
    std::swap(pick(list), pick(list));
  } else {
    pick(list) = make();
  }
}

int64_t Mutator::odd_extent() {
  constexpr int64_t kExtents[] = {0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 8, 17, 33, 70, 300};
  return pick(kExtents);
}

int64_t Mutator::odd_integer() {
  constexpr int64_t kExtremes[] = {31,    32,     33,        64,        255,       65536,     INT32_MAX, INT32_MIN,
                                   kVast, -kVast, 1LL << 32, 1LL << 59, 1LL << 62, INT64_MAX, INT64_MIN, INT64_MAX - 1};
  return one_in(2) ? pick(kExtremes) : below(10) - 3;
}

double Mutator::odd_float() {
  constexpr double kFloats[] = {0,   -0.0,   1,     -1,      0.5,     2,        1e-9, 1e-45,    DBL_TRUE_MIN, 1e4,
                                3e9, 0x1p63, -1e19, FLT_MAX, DBL_MAX, -DBL_MAX, NAN,  INFINITY, -INFINITY};
  return pick(kFloats);
}

DType Mutator::any_dtype() {
  static const DTypes kDTypes = kNumberTypes + DTypes{DType::Bool, DType::Utf8};
  return pick(kDTypes);
}

}  // namespace nd4j::test
