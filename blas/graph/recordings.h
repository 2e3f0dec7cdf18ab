#pragma once

// Replaces runs of steps by recordings of them. A step that needs the host, such as a gather that checks its indices,
// stays as it is between two recordings.

#include <functional>
#include <vector>

namespace nd4j::graph {

// `record` behaves as backend::record does. Only steps that are `repeatable` are offered to it.
template <class Record>
std::vector<std::function<void()>> with_recordings(const std::vector<std::function<void()>>& steps,
                                                   const std::vector<bool>& repeatable, const Record& record) {
  std::vector<std::function<void()>> sequence;
  for (size_t begin = 0, end = 0; begin < steps.size(); begin = end) {
    end = begin;
    while (end < steps.size() && repeatable[end]) ++end;
    std::function<void()> recording;
    while (end > begin && recording == nullptr) {
      size_t reached = begin;
      recording = record([&] {
        for (; reached < end; ++reached) steps[reached]();
      });
      // If no step threw, there is no telling which was at fault.
      if (recording == nullptr) end = reached < end ? reached : begin + (end - begin) / 2;
    }
    sequence.push_back(recording != nullptr ? recording : steps[end++]);
  }
  return sequence;
}

}  // namespace nd4j::graph
