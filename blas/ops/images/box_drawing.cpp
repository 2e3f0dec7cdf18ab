// Outlines of boxes, drawn on images.

#include "array/staging.h"
#include "backend/for_each.h"
#include "ops/images/topic.h"

namespace nd4j::ops {
namespace {

// One call draws every box's part of one row, in order, so that later boxes cover earlier ones.
template <class T>
struct DrawRow {
  T* images;
  const float* boxes;
  const T* colours;
  int64_t height;
  int64_t width;
  int64_t channels;
  int64_t box_count;
  int64_t colour_count;
  int64_t colour_stride;

  // -1 and `extent` stand for anywhere outside.
  ND4J_BODY static int64_t pixel_at(float fraction, int64_t extent) {
    const float position = fraction * static_cast<float>(extent - 1);
    if (position >= static_cast<float>(extent)) return extent;
    return position > -1 ? static_cast<int64_t>(position) : -1;
  }

  ND4J_BODY void operator()(int64_t line) const {
    const int64_t y = line % height;
    const float* box = boxes + line / height * box_count * 4;
    for (int64_t i = 0; i < box_count; ++i, box += 4) {
      const int64_t top = pixel_at(box[0], height);
      const int64_t bottom = pixel_at(box[2], height);
      if (y < top || y > bottom) continue;
      const int64_t left = pixel_at(box[1], width);
      const int64_t right = pixel_at(box[3], width);
      const T* colour = colours + i % colour_count * colour_stride;
      const int64_t step = y == top || y == bottom || left >= right ? 1 : right - left;
      for (int64_t x = left; x <= right; x += step) {
        if (x < 0 || x >= width) continue;
        for (int64_t c = 0; c < channels; ++c) images[(line * width + x) * channels + c] = colour[c];
      }
    }
  }
};

bool has_colours(const OpContext& op) { return op.has_input(2) && op.input(2).size() > 0; }

// TensorFlow's: yellow, blue, red, lime, purple, olive, maroon, navy, aqua and fuchsia, or white for grey images.
NDArray default_colours(int64_t channels) {
  if (channels == 1) return ones({1, 1});
  return array<float>({{1, 1, 0, 1},
                       {0, 0, 1, 1},
                       {1, 0, 0, 1},
                       {0, 1, 0, 1},
                       {0.5, 0, 0.5, 1},
                       {0.5, 0.5, 0, 1},
                       {0.5, 0, 0, 1},
                       {0, 0, 0.5, 1},
                       {0, 1, 1, 1},
                       {1, 0, 1, 1}});
}

Shapes drawn_shape(const OpContext& op) {
  const NDArray& x = op.input(0);
  const NDArray& boxes = op.input(1);
  require(x.rank() == 4 && x.shape(3) <= 4, "images must be [batch, height, width, up to 4 channels], but are {}", x);
  require(boxes.rank() == 3 && boxes.shape(0) == x.shape(0) && boxes.shape(2) == 4,
          "boxes must be [{}, count, 4], but are {}", x.shape(0), boxes);
  if (has_colours(op)) {
    const NDArray& colours = op.input(2);
    require(colours.rank() == 2 && colours.shape(1) >= x.shape(3), "colors must be [count, {} or more], but are {}",
            x.shape(3), colours);
  }
  return {{x.shape(), x.dtype()}};
}

void draw(const OpContext& op) {
  staging::fill_reals(op.output(0), [&]<class T>(const NDArray& canvas, T* elements) {
    const NDArray boxes = staging::read_as(op.input(1), DType::Float32);
    const NDArray colours =
        staging::read_as(has_colours(op) ? op.input(2) : default_colours(canvas.shape(3)), canvas.dtype());
    canvas.assign(op.input(0));
    backend::for_each(canvas.shape(0) * canvas.shape(1), 5 * static_cast<double>(boxes.shape(1)),
                      DrawRow<T>{elements, boxes.data<float>(), colours.data<T>(), canvas.shape(1), canvas.shape(2),
                                 canvas.shape(3), boxes.shape(1), colours.shape(0), colours.shape(1)});
  });
}

}  // namespace

void add_box_drawing(OpList& ops) {
  ops.push_back({.name = "draw_bounding_boxes",
                 .summary = "NHWC images with the outlines of their boxes (y1, x1, y2, x2, as fractions), which take "
                            "the rows of `colors` in turn",
                 .inputs = {{"images", kFloats}, {"boxes"}, {"colors", kNumbers, Presence::Optional}},
                 .outputs = {{"drawn", kFloats}},
                 .listing = {3, 1, true, 0, 0},
                 .shape = drawn_shape,
                 .run = draw});
}

}  // namespace nd4j::ops
