#include "ops/overlap_add.h"

#include "backend/for_each.h"

namespace nd4j::ops {
namespace {

struct Level {
  int64_t extent;
  int64_t from;
  int64_t to;
};

constexpr int kMostOuterLevels = 4;

// Sums one channel of one image, so that no two calls write the same element.
template <class T>
struct AddPlane {
  const T* source;
  T* target;
  Level batch;
  Level channel;
  // The last spatial axis, and then the others, fastest first.
  Level tap;
  Level position;
  Level outer[kMostOuterLevels];
  int outer_count;
  int64_t rows;

  ND4J_BODY void operator()(int64_t plane) const {
    const int64_t image = plane / channel.extent;
    int64_t from = image * batch.from + plane % channel.extent * channel.from;
    int64_t to = image * batch.to + plane % channel.extent * channel.to;
    int64_t index[kMostOuterLevels] = {};
    for (int64_t row = 0; row < rows; ++row) {
      add_row(source + from, target + to);
      for (int level = 0; level < outer_count; ++level) {
        const int64_t step = ++index[level] < outer[level].extent ? 1 : 1 - outer[level].extent;
        from += step * outer[level].from;
        to += step * outer[level].to;
        if (step == 1) break;
        index[level] = 0;
      }
    }
  }

  // Positions are innermost: neighbouring windows share elements, but one tap of a row of them does not.
  ND4J_BODY void add_row(const T* from, T* to) const {
    const Level along = position;
    for (int64_t k = 0; k < tap.extent; ++k) {
      for (int64_t i = 0; i < along.extent; ++i) to[k * tap.to + i * along.to] += from[k * tap.from + i * along.from];
    }
  }
};

template <class T>
void add_planes(const View& columns, const View& windows) {
  const auto level = [&](int axis) {
    return Level{columns.shape(axis), columns.strides()[axis], windows.strides()[axis]};
  };
  const int last_position = columns.rank() - 1;
  const int last_tap = columns.rank() / 2;
  AddPlane<T> body{static_cast<const T*>(columns.data()),
                   static_cast<T*>(windows.data()),
                   level(0),
                   level(1),
                   level(last_tap),
                   level(last_position)};
  for (int axis = last_tap - 1; axis >= 2; --axis) body.outer[body.outer_count++] = level(axis);
  for (int axis = last_position - 1; axis > last_tap; --axis) body.outer[body.outer_count++] = level(axis);
  const int64_t planes = body.batch.extent * body.channel.extent;
  const int64_t each = columns.size() / planes;
  body.rows = each / (body.tap.extent * body.position.extent);
  backend::for_each(planes, 0.5 * static_cast<double>(each), body);
}

}  // namespace

void overlap_add(const View& columns, const View& windows) {
  if (columns.dtype() == DType::Float32) return add_planes<float>(columns, windows);
  if (columns.dtype() == DType::Float64) return add_planes<double>(columns, windows);
  add_planes<uint64_t>(columns, windows);
}

}  // namespace nd4j::ops
