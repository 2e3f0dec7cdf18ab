// Colour spaces and adjustments, by TensorFlow's definitions.

#include <cmath>

#include "array/staging.h"
#include "nd4j/elementwise.h"
#include "nd4j/functions.h"
#include "ops/images/runs.h"
#include "ops/images/topic.h"

namespace nd4j::ops {
namespace {

template <class T>
struct Pixel {
  T a;
  T b;
  T c;
};

template <class T>
ND4J_BODY T larger(T x, T y) {
  return x > y ? x : y;
}

template <class T>
ND4J_BODY T smaller(T x, T y) {
  return x < y ? x : y;
}

template <class T>
ND4J_BODY T unit_clamped(T x) {
  return smaller(T(1), larger(T(0), x));
}

// A colour as its least and greatest channels, and its hue.
template <class T>
struct Chroma {
  T low;
  T high;
  T hue;  // In turns, from 0 to 1.

  ND4J_BODY static Chroma of(Pixel<T> rgb) {
    const auto [r, g, b] = rgb;
    const T low = smaller(r, smaller(g, b));
    const T high = larger(r, larger(g, b));
    const T range = high - low;
    const T unless_red = g == high ? b - r + 2 * range : r - g + 4 * range;
    const T turns = (r == high ? g - b : unless_red) / (6 * range);
    const T hue = turns < 0 ? turns + 1 : turns;
    return {low, high, range == 0 ? 0 : hue};
  }

  [[nodiscard]] ND4J_BODY Pixel<T> rgb() const {
    const T sixths = 6 * hue;
    return {channel(std::fabs(sixths - 3) - 1), channel(2 - std::fabs(sixths - 2)), channel(2 - std::fabs(sixths - 4))};
  }

  [[nodiscard]] ND4J_BODY T channel(T share) const { return low + (high - low) * unit_clamped(share); }

  [[nodiscard]] ND4J_BODY T saturation() const {
    const T ratio = (high - low) / high;
    return high > 0 ? ratio : 0;
  }
};

struct RgbToHsv {
  template <class T>
  ND4J_BODY Pixel<T> operator()(Pixel<T> rgb) const {
    const auto chroma = Chroma<T>::of(rgb);
    return {chroma.hue, chroma.saturation(), chroma.high};
  }
};

struct HsvToRgb {
  template <class T>
  ND4J_BODY Pixel<T> operator()(Pixel<T> hsv) const {
    return Chroma<T>{(1 - hsv.b) * hsv.c, hsv.c, hsv.a}.rgb();
  }
};

struct TurnHue {
  double turns;  // From 0 to 1.

  template <class T>
  ND4J_BODY Pixel<T> operator()(Pixel<T> rgb) const {
    const auto [low, high, hue] = Chroma<T>::of(rgb);
    const T turned = hue + static_cast<T>(turns);
    return Chroma<T>{low, high, turned >= 1 ? turned - 1 : turned}.rgb();
  }
};

// At a fixed hue and value, each channel's distance from the greatest is proportional to the saturation.
struct ScaleSaturation {
  double factor;

  template <class T>
  ND4J_BODY Pixel<T> operator()(Pixel<T> rgb) const {
    const auto chroma = Chroma<T>::of(rgb);
    const T high = chroma.high;
    const T limited = smaller(high / (high - chroma.low), larger(T(0), static_cast<T>(factor)));
    const T gain = high > 0 ? limited : 0;
    return {high - (high - rgb.a) * gain, high - (high - rgb.b) * gain, high - (high - rgb.c) * gain};
  }
};

struct WeightedSum {
  Pixel<double> weights;

  template <class T>
  ND4J_BODY T operator()(Pixel<T> x) const {
    return static_cast<T>(weights.a) * x.a + static_cast<T>(weights.b) * x.b + static_cast<T>(weights.c) * x.c;
  }
};

struct Matrix {
  Pixel<WeightedSum> rows;

  template <class T>
  ND4J_BODY Pixel<T> operator()(Pixel<T> x) const {
    return {rows.a(x), rows.b(x), rows.c(x)};
  }
};

constexpr Matrix matrix_of(Pixel<double> a, Pixel<double> b, Pixel<double> c) { return {{{a}, {b}, {c}}}; }

constexpr WeightedSum kGrey{{0.2989, 0.587, 0.114}};
constexpr Pixel<double> kLuma{0.299, 0.587, 0.114};
constexpr Matrix kRgbToYiq =
    matrix_of(kLuma, {0.59590059, -0.27455667, -0.32134392}, {0.2115, -0.52273617, 0.31119955});
constexpr Matrix kYiqToRgb =
    matrix_of({1, 0.95598634, 0.6208248}, {1, -0.27201283, -0.64720424}, {1, -1.10674021, 1.70423049});
constexpr Matrix kRgbToYuv =
    matrix_of(kLuma, {-0.14714119, -0.28886916, 0.43601035}, {0.61497538, -0.51496512, -0.10001026});
constexpr Matrix kYuvToRgb = matrix_of({1, 0, 1.13988303}, {1, -0.394642334, -0.58062185}, {1, 2.03206185, 0});

template <class Formula>
constexpr int64_t kResultChannels = std::same_as<Formula, WeightedSum> ? 1 : 3;

template <class T, class Formula>
struct MapPixels {
  const T* input;
  T* output;
  Formula formula;

  ND4J_BODY void operator()(int64_t /*row*/, int64_t begin, int64_t end) const {
    for (int64_t i = begin; i < end; ++i) {
      const auto result = formula(Pixel<T>{input[3 * i], input[3 * i + 1], input[3 * i + 2]});
      if constexpr (kResultChannels<Formula> == 1) {
        output[i] = result;
      } else {
        output[3 * i] = result.a;
        output[3 * i + 1] = result.b;
        output[3 * i + 2] = result.c;
      }
    }
  }
};

int channel_axis(const OpContext& op) {
  const NDArray& x = op.input(0);
  const int axis = resolve_axis(op.int_arg_or(0, -1), x.rank());
  require(x.shape(axis) == 3 || x.size() == 0, "images must have 3 channels on axis {}, but are {}", axis, x);
  return axis;
}

template <class Formula>
void map_pixels(const OpContext& op, const Formula& formula) {
  const int axis = channel_axis(op);
  staging::fill_reals(op.output(0).swapaxes(axis, -1), [&]<class T>(const NDArray& dense, T* elements) {
    const NDArray x = staging::read_as(op.input(0).swapaxes(axis, -1), dense.dtype());
    images::for_each_run(1, x.size() / 3, 1.5, MapPixels<T, Formula>{x.data<T>(), elements, formula});
  });
}

template <class Formula>
OpDef conversion(const char* name, const char* summary, const Formula& formula) {
  return {.name = name,
          .summary = summary,
          .arguments = "ints: channelAxis = -1",
          .inputs = {{"images"}},
          .outputs = {{"converted"}},
          .listing = {1, 1, kResultChannels<Formula> == 3, 0, 0},
          .shape = [](const OpContext& op) -> Shapes {
            Dims shape = op.input(0).shape();
            int64_t& channels = shape[channel_axis(op)];
            if (channels == 3) channels = kResultChannels<Formula>;
            return {{shape, op.input(0).dtype()}};
          },
          .run = [formula](const OpContext& op) { map_pixels(op, formula); }};
}

// An adjustment's amount is input 1, or else float argument 0.
void check_amount(const OpContext& op, std::string_view name) {
  require(op.has_input(1) || !op.floats.empty(), "{} is missing: give it as an input or a float argument", name);
  if (op.has_input(1)) require(op.input(1).size() == 1, "{} must be one number, but is {}", name, op.input(1));
}

double amount(const OpContext& op) { return op.has_input(1) ? op.input(1).item<double>() : op.floats[0]; }

OpDef adjustment(std::string name, std::string summary, const std::string& amount_name, void (*run)(const OpContext&)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .arguments = "ints: channelAxis = -1; floats: " + amount_name + ", if it is not an input",
          .inputs = {{"images"}, {amount_name, kNumbers, Presence::Optional}},
          .outputs = {{"adjusted"}},
          .listing = {1, 1, true, 0, 0},
          .shape = [amount_name](const OpContext& op) -> Shapes {
            channel_axis(op);
            check_amount(op, amount_name);
            return {{op.input(0).shape(), op.input(0).dtype()}};
          },
          .run = run};
}

// Works on whole rows of pixels, because a loop over a few channels would be short.
void adjust_contrast(const OpContext& op) {
  const NDArray& x = op.input(0);
  staging::fill_as(op.output(0), x.dtype(), [&](const NDArray& dense) {
    const DType type = compute_type(x.dtype());
    const NDArray rows = x.reshape({-1, x.shape(-3), x.shape(-2) * x.shape(-1)});
    const NDArray means = mean(cast(rows, type), 1, true).contiguous();
    const NDArray by_channel = means.reshape({-1, x.shape(-2), x.shape(-1)});
    by_channel.assign(mean(by_channel, 1, true));
    dense.reshape(rows.shape()).assign((rows - means) * amount(op) + means);
  });
}

OpDef contrast(std::string name) {
  return {
      .name = std::move(name),
      .summary = "(x - mean) * factor + mean, with the mean of each channel of each [height, width, channels] image",
      .arguments = "floats: factor, if it is not an input",
      .inputs = {{"images", kFloats}, {"factor", kNumbers, Presence::Optional}},
      .outputs = {{"adjusted", kFloats}},
      .listing = {1, 1, true, 0, 0},
      .shape = [](const OpContext& op) -> Shapes {
        const NDArray& x = op.input(0);
        require(x.rank() >= 3 || x.size() == 0, "images must be [..., height, width, channels], but are {}", x);
        check_amount(op, "factor");
        return {{x.shape(), x.dtype()}};
      },
      .run = adjust_contrast};
}

}  // namespace

void add_colours(OpList& ops) {
  ops.push_back(conversion("rgb_to_hsv", "RGB to hue (in turns), saturation and value", RgbToHsv()));
  ops.push_back(conversion("hsv_to_rgb", "Hue (in turns), saturation and value to RGB", HsvToRgb()));
  ops.push_back(conversion("rgb_to_grs", "RGB to one grey channel: 0.2989 R + 0.587 G + 0.114 B", kGrey));
  ops.push_back(conversion("rgb_to_yiq", "RGB to YIQ", kRgbToYiq));
  ops.push_back(conversion("yiq_to_rgb", "YIQ to RGB", kYiqToRgb));
  ops.push_back(conversion("rgb_to_yuv", "RGB to YUV", kRgbToYuv));
  ops.push_back(conversion("yuv_to_rgb", "YUV to RGB", kYuvToRgb));
  ops.push_back(adjustment("adjust_hue", "RGB with the hue moved by `delta` turns", "delta", [](const OpContext& op) {
    const double delta = amount(op);
    map_pixels(op, TurnHue{delta - std::floor(delta)});
  }));
  ops.push_back(adjustment("adjust_saturation", "RGB with the saturation times `factor`, limited to [0, 1]", "factor",
                           [](const OpContext& op) { map_pixels(op, ScaleSaturation{amount(op)}); }));
  ops.push_back(contrast("adjust_contrast"));
  ops.push_back(contrast("adjust_contrast_v2"));
}

}  // namespace nd4j::ops
