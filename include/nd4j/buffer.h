#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "nd4j/export.h"

namespace nd4j {

// A block of the backend's memory, which on a GPU backend the host cannot read. Views share it.
class ND4J_EXPORT Buffer {
 public:
  using Deleter = std::function<void(void*)>;

  // Uninitialised and 64-byte aligned, from the caching allocator.
  explicit Buffer(size_t bytes);
  // Takes the caller's memory, and calls `deleter`, if there is one, when the last view is gone.
  Buffer(void* data, size_t bytes, Deleter deleter);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  void* data_;
  size_t bytes_;
  Deleter deleter_;
};

// An arena for the arrays and op temporaries of a repeated step. Allocation is a pointer bump. A pass that does not
// fit takes the rest from the allocator, and the arena grows to fit the next one.
//
// An array may outlive its scope: it keeps the arena's block alive, and the workspace moves to a new one.
// One thread at a time may use a workspace.
class ND4J_EXPORT Workspace {
 public:
  explicit Workspace(size_t initial_bytes = 0);
  // Starts with the caller's block.
  explicit Workspace(std::shared_ptr<Buffer> block);

  // While a scope lives, new arrays on its thread come from the workspace. Scopes nest; a null one suspends the outer.
  class ND4J_EXPORT Scope {
   public:
    explicit Scope(Workspace* workspace);
    explicit Scope(Workspace& workspace) : Scope(&workspace) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Workspace* workspace_;
    Workspace* outer_;
  };

  struct Allocation {
    void* data;
    std::shared_ptr<Buffer> owner;
  };
  // Memory from the thread's open workspace, or else from the allocator.
  static Allocation allocate(size_t bytes);

  [[nodiscard]] size_t capacity() const { return block_ ? block_->bytes() : 0; }
  // Bytes asked for in the current or last pass.
  [[nodiscard]] size_t used() const { return used_; }

 private:
  void begin_pass();

  std::shared_ptr<Buffer> block_;
  size_t used_ = 0;
  int open_scopes_ = 0;
};

}  // namespace nd4j
