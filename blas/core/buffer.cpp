#include "nd4j/buffer.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/device_memory.h"

namespace nd4j {
namespace {

constexpr size_t kAlignment = 64;

thread_local Workspace* open_workspace = nullptr;

}  // namespace

Buffer::Buffer(size_t bytes) : data_(device::allocate(bytes)), bytes_(bytes), deleter_(device::release) {}

Buffer::Buffer(void* data, size_t bytes, Deleter deleter) : data_(data), bytes_(bytes), deleter_(std::move(deleter)) {}

Buffer::~Buffer() {
  if (deleter_) deleter_(data_);
}

Workspace::Workspace(size_t initial_bytes)
    : block_(initial_bytes > 0 ? std::make_shared<Buffer>(initial_bytes) : nullptr) {}

Workspace::Workspace(std::shared_ptr<Buffer> block) {
  if (!block) return;
  // Arrays share a buffer of the workspace's own, so that the caller's references do not count as live arrays.
  const size_t lead = std::min(-reinterpret_cast<uintptr_t>(block->data()) % kAlignment, block->bytes());
  void* start = static_cast<char*>(block->data()) + lead;
  const size_t bytes = block->bytes() - lead;
  block_ = std::make_shared<Buffer>(start, bytes, [keep_alive = std::move(block)](void*) {});
}

void Workspace::begin_pass() {
  const size_t needed = std::exchange(used_, 0);
  if (needed > capacity() || block_.use_count() > 1) {
    const size_t bytes = std::max(needed, capacity());
    block_.reset();
    block_ = std::make_shared<Buffer>(bytes);
  }
}

Workspace::Scope::Scope(Workspace* workspace) : workspace_(workspace), outer_(open_workspace) {
  if (workspace != nullptr) {
    if (workspace->open_scopes_ == 0) workspace->begin_pass();
    ++workspace->open_scopes_;
  }
  open_workspace = workspace;
}

Workspace::Scope::~Scope() {
  if (workspace_ != nullptr) --workspace_->open_scopes_;
  open_workspace = outer_;
}

Workspace::Allocation Workspace::allocate(size_t bytes) {
  Workspace* workspace = open_workspace;
  const size_t padded = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (workspace != nullptr && bytes > 0 && bytes <= workspace->capacity() &&
      workspace->used_ + bytes <= workspace->capacity()) {
    const size_t offset = std::exchange(workspace->used_, workspace->used_ + padded);
    return {static_cast<char*>(workspace->block_->data()) + offset, workspace->block_};
  }
  auto buffer = std::make_shared<Buffer>(bytes);
  if (workspace != nullptr) workspace->used_ += padded;
  void* data = buffer->data();
  return {data, std::move(buffer)};
}

}  // namespace nd4j
