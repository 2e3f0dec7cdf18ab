#pragma once

// Turns a valid call into one that is nearly valid, and so gets past an op's first checks.

#include <random>

#include "harness/tables.h"

namespace nd4j::test {

// Every array has its dtype, which may be Utf8.
struct Call {
  std::vector<Values> inputs;
  std::vector<Values> outputs;
  OpArguments arguments;
};

std::ostream& operator<<(std::ostream& stream, const Call& call);

// The product of the extents other than 0, as a number that cannot overflow.
double rough_count(const Dims& shape);

class Mutator {
 public:
  static constexpr int64_t kMostElements = 20'000;

  explicit Mutator(uint64_t seed) : engine_(seed) {}

  int64_t below(size_t bound) { return static_cast<int64_t>(engine_() % bound); }
  bool one_in(size_t count) { return below(count) == 0; }
  template <class List>
  auto& pick(List&& list) {
    return *(std::begin(list) + below(std::size(list)));
  }

  // The row in one of its dtypes, with one to four changes.
  Call mutated(const Case& row);
  // Changes the number of arrays, or the shape or dtype of one.
  void spoil(std::vector<Values>& arrays);

 private:
  void resize_everywhere(Call& call);
  void change_every_rank(Call& call);
  void change_every_dtype(Call& call);
  void change_elements(Values& values);
  void change_shape(Values& values);
  void change_arguments(OpArguments& arguments);
  template <class List, class Make>
  void change_list(List& list, const Make& make);

  int64_t odd_extent();
  int64_t odd_integer();
  double odd_float();
  DType any_dtype();

  std::mt19937_64 engine_;
};

}  // namespace nd4j::test
