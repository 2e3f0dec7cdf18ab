// Joins neighbouring steps into chains.

#include "backend/cpu/steps.h"

namespace nd4j::cpu {
namespace {

using Source = ChainKernels::Source;
using Step = Steps::Step;

bool reads(const Step& step, uint16_t slot, unsigned which_args = 7) {
  for (unsigned i = 0; i < step.arity; ++i) {
    if (step.args[i] == slot && (which_args >> i & 1) != 0) return true;
  }
  return false;
}

// Whether one of these steps reads what the slot holds before them.
bool is_read(std::span<const Step> steps, uint16_t slot) {
  for (const Step& step : steps) {
    if (reads(step, slot)) return true;
    if (step.out == slot) return false;
  }
  return false;
}

// A chain comes back to a uniform value for each group of vectors, so it must not write over one.
size_t chain_length(std::span<const Step> steps) {
  size_t length = 0;
  for (; length < steps.size(); ++length) {
    const Step& step = steps[length];
    const auto needs_old_value = [&](const Step& other) { return reads(other, step.out, other.uniform_args); };
    if (step.chains == nullptr || step.chains != steps[0].chains || step.is_uniform ||
        std::ranges::any_of(steps.first(length), needs_old_value))
      break;
  }
  return length;
}

}  // namespace

void Steps::link() {
  const std::span<Step> steps = list;
  for (size_t first = 0; first < steps.size();) {
    const size_t length = chain_length(steps.subspan(first));
    if (length < 2) {
      ++first;
      continue;
    }
    steps[first].chain_length = static_cast<uint16_t>(length);
    steps[first].first_link = static_cast<uint16_t>(links.size());
    const ChainKernels& kernels = *steps[first].chains;
    const size_t end = first + length;
    for (size_t i = first; i < end; ++i) {
      const Step& step = steps[i];
      size_t form = 0;
      for (size_t arg = step.arity; arg-- > 0;) {
        const bool is_held = i > first && step.args[arg] == steps[i - 1].out;
        const Source source = is_held                               ? Source::Held
                              : (step.uniform_args >> arg & 1) != 0 ? Source::Uniform
                                                                    : Source::Tile;
        form = ChainKernels::with_source(form, source);
      }
      links.push_back({kernels.formula[step.formula][form], {step.args[0], step.args[1], step.args[2]}});
      if (i + 1 == end) {
        links.push_back({kernels.last_store, {step.out}});
      } else if (step.out < first_register || is_read(steps.subspan(i + 2), step.out)) {
        links.push_back({kernels.store, {step.out}});
      }
    }
    first = end;
  }
}

size_t Steps::run_chain(const Step& first, void* const* slots, size_t count) const {
  const size_t done = first.chains->run(&links[first.first_link], slots, count);
  if (done == count) return first.chain_length;
  const auto rest = [&](uint16_t slot, bool is_uniform) {
    return static_cast<char*>(slots[slot]) + (is_uniform ? 0 : done * first.width);
  };
  for (const Step& step : std::span(&first, first.chain_length)) {
    const auto argument = [&](unsigned i) { return rest(step.args[i], (step.uniform_args >> i & 1) != 0); };
    step.kernel(rest(step.out, false), argument(0), argument(1), argument(2), count - done, step.uniform_args);
  }
  return first.chain_length;
}

}  // namespace nd4j::cpu
