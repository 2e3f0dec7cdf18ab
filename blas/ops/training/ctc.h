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
  try {
    return checked_positions(lengths, most + 1);
  } catch (const Error&) {
    fail("{} must be from 0 to {}, but run from {} to {}", name, most, lengths.min().item<int64_t>(),
         lengths.max().item<int64_t>());
  }
}

}  // namespace nd4j::ops::ctc
