#pragma once

// What the ops of connectionist temporal classification share.

#include "array/indexing.h"
#include "core/require.h"
#include "nd4j/op.h"

namespace nd4j::ops::ctc {

// Integer argument 0. A negative one counts from the last class.
inline int64_t blank_class(const OpContext& op, const NDArray& scores) {
  require(scores.rank() == 3, "logits must be [batch, frames, classes], but are {}", scores);
  const int64_t classes = scores.shape(2);
  const int64_t blank = op.int_arg_or(0, -1);
  require(blank >= -classes && blank < classes, "blank {} is out of range for {} classes", blank, classes);
  return blank < 0 ? blank + classes : blank;
}

inline void check_lengths(const NDArray& lengths, const NDArray& scores, std::string_view name) {
  require(lengths.rank() == 1 && lengths.size() == scores.shape(0),
          "{} must be a vector of {}, one for each sequence, but is {}", name, scores.shape(0), lengths);
}

// As dense int64.
inline NDArray lengths_up_to(const NDArray& lengths, int64_t most, std::string_view name) {
  NDArray positions = as_positions(lengths);
  if (positions.size() == 0) return positions;
  const auto shortest = positions.min().item<int64_t>();
  const auto longest = positions.max().item<int64_t>();
  require(shortest >= 0 && longest <= most, "{} must be from 0 to {}, but run from {} to {}", name, most, shortest,
          longest);
  return positions;
}

}  // namespace nd4j::ops::ctc
