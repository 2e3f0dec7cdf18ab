#include "backend/cpu/scratch.h"
#include "backend/cpu/threads.h"
#include "backend/embedding_step.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd/embeddings.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nd4j::cpu::HWY_NAMESPACE {
namespace {

template <class T>
struct Rows {
  using V = Vec<T>;
  size_t whole;
  size_t rest;

  [[nodiscard]] V tail(const T* x) const { return V::load(x + whole, rest, V(0)); }
  static V multiply_add(V a, V b, V c) { return hn::MulAdd(a.raw, b.raw, c.raw); }

  // Only scratch rows are cleared, and those are padded to whole vectors.
  void clear(T* x) const {
    for (size_t i = 0; i < whole + rest; i += V::kLanes) V(0).store(x + i);
  }

  void add(T* x, T scale, const T* y) const {
    for (size_t i = 0; i < whole; i += V::kLanes) multiply_add(V(scale), V::load(y + i), V::load(x + i)).store(x + i);
    if (rest != 0) multiply_add(V(scale), tail(y), tail(x)).store(x + whole, rest);
  }

  [[nodiscard]] T dot(const T* hidden, const T* row) const {
    V even = rest == 0 ? V(0) : multiply_add(V::load(hidden + whole), tail(row), V(0));
    V odd(0);
    size_t i = 0;
    for (; i + 2 * V::kLanes <= whole; i += 2 * V::kLanes) {
      odd = multiply_add(V::load(hidden + i), V::load(row + i), odd);
      even = multiply_add(V::load(hidden + i + V::kLanes), V::load(row + i + V::kLanes), even);
    }
    if (i != whole) odd = multiply_add(V::load(hidden + i), V::load(row + i), odd);
    return hn::ReduceSum(typename V::Tag(), hn::Add(even.raw, odd.raw));
  }

  void learn(T* error, T* row, const T* hidden, T step) const {
    for (size_t i = 0; i < whole; i += V::kLanes) {
      const V old = V::load(row + i);
      multiply_add(V(step), old, V::load(error + i)).store(error + i);
      multiply_add(V(step), V::load(hidden + i), old).store(row + i);
    }
    if (rest == 0) return;
    const V old = tail(row);
    multiply_add(V(step), old, V::load(error + whole)).store(error + whole);
    multiply_add(V(step), V::load(hidden + whole), old).store(row + whole, rest);
  }
};

template <class T>
HWY_FLATTEN void train_as(const backend::EmbeddingModel& model, std::span<const backend::EmbeddingExample> examples,
                          const backend::FlaggedRow* rows) {
  const backend::EmbeddingStep<T> step(model);
  const auto width = static_cast<size_t>(step.width());
  const Rows<T> math{width - width % Vec<T>::kLanes, width % Vec<T>::kLanes};
  const size_t padded = math.whole + Vec<T>::kLanes;
  const Scratch scratch(2 * padded * sizeof(T));
  for (const auto& example : examples) step.run(math, example, rows, scratch.data<T>(), scratch.data<T>() + padded);
}

void train(const backend::EmbeddingModel& model, std::span<const backend::EmbeddingExample> examples,
           const backend::FlaggedRow* rows) {
  if (model.inputs.dtype() == DType::Float32) return train_as<float>(model, examples, rows);
  train_as<double>(model, examples, rows);
}

}  // namespace
}  // namespace nd4j::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nd4j::cpu {
namespace {

HWY_EXPORT(train);

void train_range(const backend::EmbeddingModel& model, std::span<const backend::EmbeddingExample> examples,
                 const backend::FlaggedRow* rows) {
  HWY_DYNAMIC_DISPATCH(train)(model, examples, rows);
}

}  // namespace
}  // namespace nd4j::cpu

void nd4j::backend::train_embeddings(const EmbeddingModel& model, std::span<const EmbeddingExample> examples,
                                     std::span<const FlaggedRow> rows, bool in_order) {
  // Threads take the busiest rows from each other's caches, so only a long batch gains from them.
  constexpr double kLeastSharedNanoseconds = 1e6;
  const auto visits = static_cast<double>(std::ssize(rows) + std::ssize(examples) * model.negatives);
  const double nanoseconds = visits * (15 + 0.1 * static_cast<double>(model.inputs.shape(1)));
  if (in_order || nanoseconds < kLeastSharedNanoseconds) return cpu::train_range(model, examples, rows.data());
  cpu::parallel_for(std::ssize(examples), nanoseconds, [&](int64_t begin, int64_t end) {
    cpu::train_range(model, examples.subspan(begin, end - begin), rows.data());
  });
}
#endif
