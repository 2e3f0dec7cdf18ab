#pragma once

#include <cstddef>

namespace nd4j::cpu {

// Working memory for one thread, 64-byte aligned. It comes from a small per-thread stack, and past that from the heap.
class Scratch {
 public:
  explicit Scratch(size_t bytes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  template <class T = char>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
  size_t* stack_top_ = nullptr;  // Null unless the memory is from the stack.
  size_t previous_top_ = 0;
};

}  // namespace nd4j::cpu
