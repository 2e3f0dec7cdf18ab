// Ops that move blocks of an image's pixels to its batch or channel axis, and back.

#include "ops/arrays/moving.h"

namespace nd4j::ops {
namespace {

// The block's extent along each spatial axis, and the padding or crop before and after it.
struct Blocking {
  Dims block;
  Dims margins;
  int64_t volume;
};

Blocking blocking_of(const OpContext& op) {
  const NDArray& x = op.input(0);
  const bool is_general = op.has_input(2);
  require(is_general || x.rank() == 4, "x must be [batch, height, width, channels], but is {}", x);
  const Dims block = is_general ? integers_of(op, 1) : Dims(2, op.int_arg(0, "block size"));
  const Dims margins = integers_of(op, op.inputs.size() - 1);
  require(std::ssize(block) < x.rank() && x.rank() + block.size() <= kMaxRank,
          "x {} needs a batch axis, and one for each extent of block {}", x, block);
  require(std::ranges::all_of(block, [](int64_t extent) { return extent > 0; }), "block {} must be positive", block);
  require(margins.size() == 2 * block.size() &&
              std::ranges::all_of(margins, [](int64_t width) { return width >= 0 && width <= kMaxElements; }),
          "block {} needs two paddings or crops for each axis, none negative, but got {}", block, margins);
  return {block, margins, element_count(block)};
}

Shapes batched_shape(const OpContext& op) {
  const auto [block, margins, volume] = blocking_of(op);
  Dims shape = op.input(0).shape();
  shape[0] = element_count({shape[0], volume});
  for (size_t i = 0; i < block.size(); ++i) {
    const int64_t padded = shape[i + 1] + margins[2 * i] + margins[2 * i + 1];
    require(padded % block[i] == 0, "axis {} of x {} pads to {}, which is not a multiple of {}", i + 1, op.input(0),
            padded, block[i]);
    shape[i + 1] = padded / block[i];
  }
  return {{shape, op.input(0).dtype()}};
}

Shapes unbatched_shape(const OpContext& op) {
  const auto [block, margins, volume] = blocking_of(op);
  Dims shape = op.input(0).shape();
  require(shape[0] % volume == 0, "the batch of x {} is not a multiple of the block's {} elements", op.input(0),
          volume);
  shape[0] /= volume;
  for (size_t i = 0; i < block.size(); ++i) {
    const int64_t whole = element_count({shape[i + 1], block[i]});
    shape[i + 1] = whole - margins[2 * i] - margins[2 * i + 1];
    require(shape[i + 1] >= 0, "crops {} exceed the extent {} of axis {}", margins, whole, i + 1);
  }
  return {{shape, op.input(0).dtype()}};
}

// The batched array as [batch, blocks, block, blocks, block, ..., rest], which is the padded image with split axes.
View as_grid(const View& batched, const Blocking& blocking) {
  const int64_t images = batched.shape()[0] / blocking.volume;
  Dims shape{images};
  Dims strides{batched.strides()[0]};
  int64_t later = blocking.volume;
  for (size_t axis = 1; axis < batched.shape().size(); ++axis) {
    shape.push_back(batched.shape()[axis]);
    strides.push_back(batched.strides()[axis]);
    if (axis > blocking.block.size()) continue;
    later /= blocking.block[axis - 1];
    shape.push_back(blocking.block[axis - 1]);
    strides.push_back(later * images * batched.strides()[0]);
  }
  return batched.restrided(shape, strides);
}

// Cuts [begin, end) of the grid's axes `axis` and `axis + 1` into rectangles: a part of a block, whole blocks, and a
// part of a block. `visit` gets each, and how far from `begin` it starts.
template <class Visit>
void for_each_rectangle(const View& grid, size_t axis, int64_t begin, int64_t end, const Visit& visit) {
  const int64_t block = grid.shape()[axis + 1];
  Dims shape = grid.shape();
  for (int64_t at = begin; at < end; at += shape[axis] * shape[axis + 1]) {
    const int64_t phase = at % block;
    shape[axis + 1] = std::min(block - phase, end - at);
    shape[axis] = shape[axis + 1] == block ? (end - at) / block : 1;
    const int64_t offset = at / block * grid.strides()[axis] + phase * grid.strides()[axis + 1];
    visit(NDArray(grid.restrided(shape, grid.strides(), offset)), at - begin);
  }
}

// Copies between the grid and an image whose first `done` spatial axes are split already.
void exchange(const NDArray& grid, const NDArray& image, const Blocking& blocking, size_t done, bool writes_grid) {
  if (done == blocking.block.size()) return writes_grid ? grid.assign(image) : image.assign(grid);
  const size_t axis = 1 + 2 * done;
  const int64_t begin = blocking.margins[2 * done];
  const int64_t end = begin + image.shape()[axis];
  if (writes_grid) {
    const auto clear = [](const NDArray& border, int64_t) { border.assign(0); };
    for_each_rectangle(grid, axis, 0, begin, clear);
    for_each_rectangle(grid, axis, end, end + blocking.margins[2 * done + 1], clear);
  }
  for_each_rectangle(grid, axis, begin, end, [&](const NDArray& part, int64_t start) {
    const int64_t step = image.strides()[axis];
    Dims shape = image.shape();
    Dims strides = image.strides();
    shape[axis] = part.shape()[axis + 1];
    shape.insert(shape.begin() + axis, part.shape()[axis]);
    strides.insert(strides.begin() + axis, step * part.shape()[axis + 1]);
    exchange(part, image.restrided(shape, strides, start * step), blocking, done + 1, writes_grid);
  });
}

OpDef batching(const char* name, bool to_batch, bool is_general) {
  OpDef op{.name = name,
           .summary = to_batch ? "x padded with zeros, with each position within a block of the axes after the first "
                                 "moved to a batch of its own"
                               : "The inverse of `space_to_batch" + std::string(is_general ? "_nd`" : "`"),
           .arguments = is_general ? "" : "ints: the block's side; x is [batch, height, width, channels]",
           .inputs = {{"x"}},
           .outputs = {{"z"}},
           .listing = {is_general ? 3 : 2, 1, false, 0, is_general ? 0 : 1},
           .shape = to_batch ? batched_shape : unbatched_shape};
  if (is_general) op.inputs.push_back(shaping("block"));
  op.inputs.push_back(shaping(to_batch ? "paddings" : "crops"));
  op.run = [to_batch](const OpContext& call) {
    const NDArray& x = call.input(0);
    const NDArray& z = call.output(0);
    if (x.size() == 0 || z.size() == 0) return z.assign(0);
    const Blocking blocking = blocking_of(call);
    exchange(as_grid(to_batch ? z : x, blocking), to_batch ? x : z, blocking, 0, to_batch);
  };
  return op;
}

// The axes of an image.
struct Image {
  int height;
  int width;
  int channels;
};

Image image_axes(const OpContext& op) { return op.int_arg(1, "channels last") != 0 ? Image{1, 2, 3} : Image{2, 3, 1}; }

Shapes depth_shape(const OpContext& op, bool to_depth) {
  const NDArray& x = op.input(0);
  const int64_t side = op.int_arg(0, "block size");
  const auto [height, width, channels] = image_axes(op);
  require(x.rank() == 4 && side > 0, "needs x of rank 4 and a positive block size, but got {} and {}", x, side);
  Dims shape = x.shape();
  const auto scale = [&](int axis, int64_t factor, bool grows) {
    require(grows || shape[axis] % factor == 0, "axis {} of x {} is not a multiple of {}", axis, x, factor);
    shape[axis] = grows ? element_count({shape[axis], factor}) : shape[axis] / factor;
  };
  scale(height, side, !to_depth);
  scale(width, side, !to_depth);
  scale(channels, element_count({side, side}), to_depth);
  return {{shape, x.dtype()}};
}

// Both arrays as [batch, channels, rows of blocks, rows in a block, columns of blocks, columns in a block].
std::pair<NDArray, NDArray> aligned(const OpContext& op, const View& flat, const View& deep) {
  const int64_t side = op.ints[0];
  const auto [height, width, channels] = image_axes(op);
  const int64_t count = flat.shape()[channels];
  const Dims shape{flat.shape()[0], count, deep.shape()[height], side, deep.shape()[width], side};
  const Dims& f = flat.strides();
  const Dims& d = deep.strides();
  return {
      flat.restrided(shape, {f[0], f[channels], side * f[height], f[height], side * f[width], f[width]}),
      deep.restrided(shape, {d[0], d[channels], d[height], side * count * d[channels], d[width], count * d[channels]})};
}

OpDef deepening(const char* name, const char* summary, bool to_depth) {
  return {.name = name,
          .summary = summary,
          .arguments = "ints: the block's side, channels last (NHWC) rather than first (NCHW)",
          .inputs = {{"x"}},
          .outputs = {{"z"}},
          .listing = {1, 1, false, 0, 2},
          .shape = [to_depth](const OpContext& op) { return depth_shape(op, to_depth); },
          .run =
              [to_depth](const OpContext& op) {
                const NDArray& x = op.input(0);
                const NDArray& z = op.output(0);
                if (z.size() == 0) return;
                const auto [flat, deep] = to_depth ? aligned(op, x, z) : aligned(op, z, x);
                to_depth ? deep.assign(flat) : flat.assign(deep);
              }};
}

}  // namespace

void add_blocks(OpList& ops) {
  ops.push_back(batching("space_to_batch", true, false));
  ops.push_back(batching("space_to_batch_nd", true, true));
  ops.push_back(batching("batch_to_space", false, false));
  ops.push_back(batching("batch_to_space_nd", false, true));
  ops.push_back(deepening("space_to_depth", "x with each square block of pixels as one pixel of more channels", true));
  ops.push_back(deepening("depth_to_space", "The inverse of `space_to_depth`", false));
}

}  // namespace nd4j::ops
