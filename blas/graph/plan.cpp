#include "graph/plan.h"

#include "backend/replay.h"
#include "graph/recordings.h"
#include "nd4j/device.h"

namespace nd4j::graph {
namespace {

// Hands out ranges of an arena that grows as needed. The lowest gap that fits goes first, so that memory stays warm.
class Ranges {
 public:
  size_t take(size_t bytes) {
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      const auto [start, length] = *gap;
      if (length < bytes && start + length < end_) continue;
      gaps_.erase(gap);
      if (length > bytes) gaps_.emplace(start + bytes, length - bytes);
      end_ = std::max(end_, start + bytes);
      return start;
    }
    return std::exchange(end_, end_ + bytes);
  }

  void give_back(size_t start, size_t bytes) {
    if (const auto next = gaps_.find(start + bytes); next != gaps_.end()) bytes += gaps_.extract(next).mapped();
    const auto after = gaps_.lower_bound(start);
    if (after != gaps_.begin() && std::prev(after)->first + std::prev(after)->second == start) {
      std::prev(after)->second += bytes;
    } else {
      gaps_.emplace(start, bytes);
    }
  }

  [[nodiscard]] size_t end() const { return end_; }

 private:
  std::map<size_t, size_t> gaps_;
  size_t end_ = 0;
};

// Whole cache lines. A large slot gets five more, so that arrays of one size do not compete for the same cache sets.
size_t padded(size_t bytes) { return (bytes + 63) / 64 * 64 + (bytes >= 4096 ? 320 : 0); }

// A map may write over an input that nothing reads later, if each element takes the place of the one it came from.
int overwritable_slot(const Step& step, const std::vector<int>& uses, const std::vector<size_t>& slot_bytes) {
  if (!step.is_map()) return kNone;
  const Place& output = step.outputs[0];
  for (const Place& input : step.inputs) {
    const auto is_exactly_output = [&](const Place& other) {
      return other.slot == input.slot && other.offset == 0 && other.layout.dtype() == output.layout.dtype() &&
             other.layout.shape() == output.layout.shape() && other.layout.strides() == output.layout.strides();
    };
    if (input.slot != kNone && slot_bytes[input.slot] == slot_bytes[output.slot] &&
        std::ranges::count_if(step.inputs, is_exactly_output) == uses[input.slot])
      return input.slot;
  }
  return kNone;
}

// A recording would draw the same random numbers every time, and a program's own op may do anything on the host.
bool is_repeatable(const Node& node) {
  const bool is_built_in = !node.op->topic.empty() || node.legacy_reduction != nullptr;
  return is_built_in && node.op->effect != OpEffect::Random;
}

}  // namespace

Plan::Plan(std::vector<Step> steps, std::vector<Place> inputs, std::vector<Place> outputs,
           const std::vector<size_t>& slot_bytes)
    : steps_(std::move(steps)), inputs_(std::move(inputs)), outputs_(std::move(outputs)), offsets_(slot_bytes.size()) {
  lay_out(slot_bytes);
}

void Plan::lay_out(const std::vector<size_t>& slot_bytes) {
  std::vector<int> uses(slot_bytes.size());
  const auto for_slots = [](const std::vector<Place>& places, const auto& visit) {
    for (const Place& place : places) {
      if (place.slot != kNone) visit(place.slot);
    }
  };
  const auto count = [&](int slot) { ++uses[slot]; };
  for_slots(outputs_, count);
  for (const Step& step : steps_) {
    for_slots(step.inputs, count);
    for_slots(step.outputs, count);
  }

  Ranges ranges;
  const auto place = [&](int slot) { offsets_[slot] = ranges.take(padded(slot_bytes[slot])); };
  const auto release = [&](int slot) {
    if (--uses[slot] == 0) ranges.give_back(offsets_[slot], padded(slot_bytes[slot]));
  };
  for_slots(inputs_, place);
  for (const Step& step : steps_) {
    if (const int spent = overwritable_slot(step, uses, slot_bytes); spent != kNone) {
      offsets_[step.outputs[0].slot] = offsets_[spent];
      ++uses[spent];  // The result now holds its range.
    } else {
      for_slots(step.outputs, place);
    }
    for_slots(step.inputs, release);
    for_slots(step.outputs, release);
  }
  arena_bytes_ = ranges.end();
}

std::unique_ptr<Plan::Arena> Plan::take_arena() const {
  {
    const std::scoped_lock lock(mutex_);
    if (std::vector<std::unique_ptr<Arena>>& idle = idle_[current_device()]; !idle.empty()) {
      std::unique_ptr<Arena> arena = std::move(idle.back());
      idle.pop_back();
      return arena;
    }
  }
  const auto memory = std::make_shared<Buffer>(arena_bytes_);
  const auto arrays_at = [&](const std::vector<Place>& places) {
    std::vector<NDArray> arrays;
    arrays.reserve(places.size());
    for (const auto& [slot, offset, layout] : places) {
      arrays.push_back(slot == kNone ? layout
                                     : NDArray(static_cast<char*>(memory->data()) + offsets_[slot] + offset,
                                               layout.dtype(), layout.shape(), layout.strides(), memory));
    }
    return arrays;
  };
  auto arena = std::make_unique<Arena>(arrays_at(inputs_), arrays_at(outputs_));
  for (const Step& step : steps_) arena->actions.push_back(step.bind(arrays_at(step.inputs), arrays_at(step.outputs)));
  return arena;
}

void Plan::run_step(size_t position, const Arena& arena, Workspace* temporaries) const {
  const GraphStep& step = steps_[position].description;
  const Workspace::Scope scope(temporaries);
  in_node(step.name, step.op, arena.actions[position]);
}

void Plan::record(Arena& arena) const {
  std::vector<Action> actions;
  std::vector<bool> repeatable;
  for (size_t i = 0; i < steps_.size(); ++i) {
    // A workspace may move to another block, so a recording keeps temporaries of its own.
    actions.emplace_back([this, i, &arena] { run_step(i, arena, nullptr); });
    repeatable.push_back(steps_[i].node == nullptr || is_repeatable(*steps_[i].node));
  }
  arena.replay = with_recordings(actions, repeatable, backend::record);
}

std::vector<std::optional<NDArray>> Plan::run(std::span<const NDArray> fed, const StepTimer& timer) const {
  std::unique_ptr<Arena> arena = take_arena();
  for (size_t i = 0; i < fed.size(); ++i) arena->inputs[i].assign(fed[i]);
  // The first run compiles the kernels, and may be the only one.
  constexpr int kRunsBeforeRecording = 1;
  if (arena->runs == kRunsBeforeRecording && backend::can_record()) record(*arena);
  arena->runs = std::min(arena->runs + 1, kRunsBeforeRecording + 1);
  if (arena->replay.empty() || timer.is_observed()) {
    for (size_t i = 0; i < steps_.size(); ++i)
      timer.time([&] { run_step(i, *arena, &arena->temporaries); },
                 [&]() -> const GraphStep& { return steps_[i].description; });
  } else {
    for (const Action& action : arena->replay) action();
  }
  std::vector<std::optional<NDArray>> results;
  results.reserve(outputs_.size());
  for (const NDArray& output : arena->outputs) results.emplace_back(output.copy());
  // The next thread to take the arena may use another stream.
  synchronize();
  const std::scoped_lock lock(mutex_);
  idle_[current_device()].push_back(std::move(arena));
  return results;
}

}  // namespace nd4j::graph
