#include "backend/cpu/direct_convolution.h"

#include <algorithm>

#include "backend/cpu/kernels.h"
#include "backend/cpu/scratch.h"

namespace nd4j::cpu {
namespace {

// A thread pads about this much of the images at a time, or else enough for so many windows.
constexpr int64_t kBandElements = 32 << 10;
constexpr int64_t kLeastWindows = 96;
constexpr int64_t kMostWindows = 4096;

// The padded images, one below the other, as lines of pixels with their channels last.
class PaddedLines {
 public:
  PaddedLines(const View& x, const backend::WindowGeometry& geometry, int64_t height, int64_t width)
      : x_(x), top_(geometry.padding_before[0]), left_(geometry.padding_before[1]), height_(height), width_(width) {}

  [[nodiscard]] int64_t line_size() const { return width_ * x_.shape(1); }

  void copy(int64_t first, int64_t count, float* to) const {
    const CopyKernel copy_pixels = kernels().copy(DType::Float32);
    const Dims& strides = x_.strides();
    const int64_t channels = x_.shape(1);
    const int64_t begin = std::clamp<int64_t>(left_, 0, width_);
    const int64_t end = std::clamp(left_ + x_.shape(3), begin, width_);
    for (int64_t line = first; line < first + count; ++line, to += line_size()) {
      const int64_t row = line % height_ - top_;
      if (row < 0 || row >= x_.shape(2) || begin == end) {
        std::fill_n(to, line_size(), 0.0F);
        continue;
      }
      float* from = floats(x_) + line / height_ * strides[0] + row * strides[2] + (begin - left_) * strides[3];
      std::fill_n(to, begin * channels, 0.0F);
      if (strides[1] == 1 && strides[3] == channels) {
        std::copy_n(from, (end - begin) * channels, to + begin * channels);
      } else {
        copy_pixels({to + begin * channels, channels, 1}, {from, strides[3], strides[1]}, end - begin, channels);
      }
      std::fill(to + end * channels, to + line_size(), 0.0F);
    }
  }

 private:
  const View& x_;
  int64_t top_;
  int64_t left_;
  int64_t height_;
  int64_t width_;
};

}  // namespace

void DirectConvolution::run(const View& x, const View& y, const Finish& finish) const {
  const Dims& strides = geometry.strides;
  const Dims& dilations = geometry.dilations;
  const int64_t inputs = x.shape(1);
  const int64_t outputs = y.shape(1);
  const int64_t down = y.shape(2);
  const int64_t across = y.shape(3);
  const int64_t window_lines = (height - 1) * dilations[0] + 1;
  const int64_t lines = (down - 1) * strides[0] + window_lines;
  const int64_t pixels = (across - 1) * strides[1] + (width - 1) * dilations[1] + 1;
  const PaddedLines padded(x, geometry, lines, pixels);
  const bool is_in_place = geometry.padding_before == Dims{0, 0} && lines <= x.shape(2) && pixels <= x.shape(3) &&
                           x.strides()[1] == 1 && x.strides()[3] == inputs && (!is_depthwise || inputs % kPanel == 0);
  const int64_t line_stride = is_in_place ? x.strides()[2] : padded.line_size();
  const int64_t image_stride = is_in_place ? x.strides()[0] : lines * line_stride;

  // The taps of a line make one run if they are neighbours.
  const int64_t runs_across = dilations[1] == 1 && !is_depthwise ? 1 : width;
  const Scratch run_memory(height * runs_across * sizeof(int64_t));
  const std::span runs(run_memory.data<int64_t>(), height * runs_across);
  for (int64_t i = 0; i < std::ssize(runs); ++i)
    runs[i] = i / runs_across * dilations[0] * line_stride + i % runs_across * dilations[1] * inputs;

  const auto first_line = [&](int64_t window) {
    return window / (down * across) * lines + window / across % down * strides[0];
  };
  const int64_t most_windows = std::clamp(kBandElements / (padded.line_size() * strides[0]) * across,
                                          std::max(kLeastWindows, std::min(2 * across, kMostWindows)), kMostWindows);
  const auto convolve_band = [&](int64_t first, int64_t count, int64_t column, int64_t columns) {
    const int64_t band_lines = first_line(first + count - 1) + window_lines - first_line(first);
    const Scratch band(is_in_place ? 0 : (band_lines * line_stride + kPanel) * sizeof(float));
    if (!is_in_place) {
      padded.copy(first_line(first), band_lines, band.data<float>());
      std::fill_n(band.data<float>() + band_lines * line_stride, kPanel, 0.0F);
    }
    const Scratch offsets(count * sizeof(int64_t));
    for (int64_t i = 0; i < count;) {
      const int64_t row = (first + i) / across;
      const int64_t start = row / down * image_stride + row % down * strides[0] * line_stride -
                            (is_in_place ? 0 : first_line(first) * line_stride);
      for (int64_t j = (first + i) % across; j < across && i < count; ++j, ++i)
        offsets.data<int64_t>()[i] = start + j * strides[1] * inputs;
    }
    const PackedProduct product{.a = (is_in_place ? floats(x) : band.data<float>()) + (is_depthwise ? column : 0),
                                .row_offsets = offsets.data<int64_t>(),
                                .runs = runs,
                                .run_length = width / runs_across * inputs,
                                .b = floats(panels) + column * panels.shape(1),
                                .panel_stride = panels.shape(1) * kPanel,
                                .c = floats(y) + first * outputs + column,
                                .c_stride = outputs,
                                .rows = count,
                                .columns = columns,
                                .finish = finish.at(first * outputs + column, column)};
    is_depthwise ? packed_kernels().multiply_columnwise(product) : multiply_packed(product);
  };

  const int64_t windows = y.size() / outputs;
  const double nanoseconds = static_cast<double>(windows + 2) * static_cast<double>(panels.size()) *
                             kNanosecondsPerProduct * (is_depthwise ? 4 : 1);
  share_product(windows, outputs, nanoseconds, is_depthwise ? 1e3 : 0.5, [&](const Share& share) {
    const int64_t band = even_block(share.rows, most_windows, kTileRows);
    for (int64_t done = 0; done < share.rows; done += band)
      convolve_band(share.first_row + done, std::min(band, share.rows - done), share.first_column, share.columns);
  });
}

}  // namespace nd4j::cpu
