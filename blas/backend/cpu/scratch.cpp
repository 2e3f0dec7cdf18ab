#include "backend/cpu/scratch.h"

#include <memory>

#include "core/host_allocator.h"

namespace nd4j::cpu {
namespace {

struct alignas(64) Line {
  char bytes[64];
};
constexpr size_t kStackLines = (256 << 10) / sizeof(Line);

struct Stack {
  std::unique_ptr<Line[]> lines = std::make_unique_for_overwrite<Line[]>(kStackLines);
  size_t top = 0;

  Stack() = default;
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  // Destructors of static objects run after this one, and may still run ops. A full stack sends them to the heap.
  ~Stack() { *static_cast<volatile size_t*>(&top) = kStackLines; }
};

}  // namespace

Scratch::Scratch(size_t bytes) {
  if (bytes == 0) return;
  thread_local Stack stack;
  const size_t lines = (bytes + sizeof(Line) - 1) / sizeof(Line);
  if (lines > kStackLines - stack.top) {
    data_ = host::allocate(bytes);
    return;
  }
  data_ = &stack.lines[stack.top];
  stack_top_ = &stack.top;
  previous_top_ = stack.top;
  stack.top += lines;
}

Scratch::~Scratch() {
  if (stack_top_ != nullptr) {
    *stack_top_ = previous_top_;
  } else if (data_ != nullptr) {
    host::release(data_);
  }
}

}  // namespace nd4j::cpu
