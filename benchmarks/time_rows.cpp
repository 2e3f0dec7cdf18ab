// Our side of compare.py. Reads one row a line, and answers with its median seconds and the mean magnitude of its
// result.

#include <algorithm>
#include <cstring>
#include <iostream>
#include <map>
#include <sstream>

#include "legacy/NativeOps.h"
#include "nd4j/c_api.h"
#include "nd4j/nd4j.h"
#include "timing.h"

using namespace nd4j;

namespace {

struct Row {
  std::string op;
  bool has_output = false;
  Dims axes;
  NDArray a;
  NDArray b;
};

// Returns the seconds for one call, and leaves the result in `out`.
using Timer = std::function<double(const Row&, NDArray& out)>;

template <class Fresh, class Into>
Timer eager(Fresh fresh, Into into) {
  return [=](const Row& row, NDArray& out) {
    out = fresh(row);
    return row.has_output ? median_seconds([&] { into(row, out); })
                          : median_seconds([&] { const NDArray made = fresh(row); });
  };
}

// For an Expr or a Reduction.
template <class Build>
Timer lazy(Build build) {
  return eager([=](const Row& row) { return build(row).eval(); },
               [=](const Row& row, const NDArray& out) { out.assign(build(row)); });
}

struct CArray {
  int64_t info[ND4J_MAX_SHAPE_INFO_LENGTH] = {};
  Nd4jArray borrowed;
  std::shared_ptr<OpaqueDataBuffer> handle;

  explicit CArray(const NDArray& x) : borrowed{x.data(), info, 0} {
    const auto dtype = static_cast<int>(x.dtype());
    nd4j_make_shape_info(dtype, x.rank(), x.shape().data(), x.strides().data(), info);
    const bool is_on_device = getAvailableDevices() > 0;
    handle.reset(dbCreateExternalDataBuffer(x.size(), dtype, is_on_device ? nullptr : x.data(),
                                            is_on_device ? x.data() : nullptr),
                 deleteDataBuffer);
  }
};

template <class Call>
Timer c_add(Call call) {
  return [=](const Row& row, NDArray& out) {
    out = zeros_like(row.a);
    CArray a(row.a);
    CArray b(row.b);
    CArray z(out);
    const std::shared_ptr<OpaqueContext> context(createGraphContext(1), deleteGraphContext);
    const int64_t hash = op_hash("add");
    return median_seconds([&] { call(a, b, z, hash, context.get()); });
  };
}

// The limit for streaming ops: the C library's copy, on as many threads as the engine uses.
double time_memcpy(const Row& row, NDArray& out) {
  out = zeros_like(row.a);
  if (getAvailableDevices() > 0)
    return median_seconds([&] { memcpyAsync(out.data(), row.a.data(), out.bytes(), 3, nullptr); });
  const int threads = thread_count();
  return median_seconds([&] {
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < threads; ++part) {
      const size_t begin = out.bytes() * part / threads;
      std::memcpy(static_cast<char*>(out.data()) + begin, static_cast<char*>(row.a.data()) + begin,
                  out.bytes() * (part + 1) / threads - begin);
    }
  });
}

NDArray shuffled_rows(const NDArray& x) { return call("random_shuffle", {arange(x.shape(0))})[0]; }

template <class MakeInputs>
Timer named_op(const char* name, const OpArguments& arguments, MakeInputs make_inputs) {
  return [=](const Row& row, NDArray& out) {
    const std::vector<NDArray> inputs = make_inputs(row.a);
    out = call(name, inputs, arguments)[0];
    return row.has_output ? median_seconds([&] { call_into(name, inputs, {&out, 1}, arguments); })
                          : median_seconds([&] { call(name, inputs, arguments); });
  };
}

// In place, with a as the updates.
Timer scatter(const char* name) {
  return [=](const Row& row, NDArray& out) {
    NDArray target = zeros_like(row.a);
    const std::vector inputs{target, shuffled_rows(row.a), row.a};
    out = call(name, inputs)[0];
    return median_seconds([&] { call_into(name, inputs, {&target, 1}); });
  };
}

const std::map<std::string, Timer> kTimers{
    {"gather", named_op("gather", {.ints = {0}}, [](const NDArray& a) { return std::vector{a, shuffled_rows(a)}; })},
    {"pad",
     named_op("pad", {.ints = {0}}, [](const NDArray& a) { return std::vector{a, ones({2, 2}, DType::Int32)}; })},
    {"tile", named_op("tile", {.ints = {1, 2}}, [](const NDArray& a) { return std::vector{a}; })},
    {"reverse", named_op("reverse", {.ints = {0}}, [](const NDArray& a) { return std::vector{a}; })},
    {"scatter", scatter("scatter_upd")},
    {"scatter_add", scatter("scatter_add")},
    {"add", lazy([](const Row& r) { return r.a + r.b; })},
    {"multiply_scalar", lazy([](const Row& r) { return r.a * 3; })},
    {"divide", lazy([](const Row& r) { return r.a / r.b; })},
    {"floor_divide", lazy([](const Row& r) { return floor_divide(r.a, r.b); })},
    {"maximum", lazy([](const Row& r) { return maximum(r.a, r.b); })},
    {"greater", lazy([](const Row& r) { return r.a > r.b; })},
    {"relu", lazy([](const Row& r) { return relu(r.a); })},
    {"sqrt", lazy([](const Row& r) { return sqrt(r.a); })},
    {"exp", lazy([](const Row& r) { return exp(r.a); })},
    {"log", lazy([](const Row& r) { return log(r.a); })},
    {"sin", lazy([](const Row& r) { return sin(r.a); })},
    {"tanh", lazy([](const Row& r) { return tanh(r.a); })},
    {"sigmoid", lazy([](const Row& r) { return sigmoid(r.a); })},
    {"chain", lazy([](const Row& r) { return tanh(r.a * r.b + r.a) * 0.5; })},
    {"where", lazy([](const Row& r) { return where(r.a > r.b, r.a, r.b * 2); })},
    {"to_float32", lazy([](const Row& r) { return cast(r.a, DType::Float32); })},
    {"to_float16", lazy([](const Row& r) { return cast(r.a, DType::Float16); })},
    {"sum", lazy([](const Row& r) { return Reduction::sum(r.a, r.axes); })},
    {"mean", lazy([](const Row& r) { return Reduction::mean(r.a, r.axes); })},
    {"max", lazy([](const Row& r) { return Reduction::max(r.a, r.axes); })},
    {"argmax", lazy([](const Row& r) { return Reduction::argmax(r.a, r.axes); })},
    {"var", lazy([](const Row& r) { return Reduction::var(r.a, r.axes); })},
    {"norm", lazy([](const Row& r) { return Reduction::norm(r.a, r.axes); })},
    {"copy", eager([](const Row& r) { return r.a.copy(); }, [](const Row& r, const NDArray& out) { out.assign(r.a); })},
    {"concatenate", eager([](const Row& r) { return concatenate({r.a, r.b}, r.axes[0]); },
                          [](const Row& r, const NDArray& out) { concatenate(std::array{r.a, r.b}, r.axes[0], out); })},
    {"softmax", eager([](const Row& r) { return softmax(r.a, r.axes[0]); },
                      [](const Row& r, const NDArray& out) { softmax(r.a, r.axes[0], out); })},
    {"matmul", eager([](const Row& r) { return matmul(r.a, r.b); },
                     [](const Row& r, const NDArray& out) { matmul(r.a, r.b, out); })},
    {"add_c_pairwise", c_add([](CArray& a, CArray& b, CArray& z, int64_t, OpaqueContext*) {
       execPairwiseTransform(nullptr, 0, a.handle.get(), a.info, nullptr, b.handle.get(), b.info, nullptr,
                             z.handle.get(), z.info, nullptr, nullptr);
     })},
    {"add_c_context", c_add([](CArray& a, CArray& b, CArray& z, int64_t hash, OpaqueContext* context) {
       setGraphContextInputBuffer(context, 0, a.handle.get(), a.info, nullptr);
       setGraphContextInputBuffer(context, 1, b.handle.get(), b.info, nullptr);
       setGraphContextOutputBuffer(context, 0, z.handle.get(), z.info, nullptr);
       execCustomOp2(nullptr, hash, context);
     })},
    {"add_c_one_call", c_add([](CArray& a, CArray& b, CArray& z, int64_t hash, OpaqueContext*) {
       const Nd4jArray inputs[] = {a.borrowed, b.borrowed};
       const Nd4jOpCall call{.inputs = inputs, .input_count = 2, .outputs = &z.borrowed, .output_count = 1};
       nd4j_run_op(hash, &call);
     })},
    {"memcpy", time_memcpy},
};

Dims read_dims(std::istream& stream) {
  size_t count = 0;
  stream >> count;
  Dims dims(count);
  for (int64_t& value : dims) stream >> value;
  return dims;
}

// The same elements as compare.py's.
NDArray read_operand(std::istream& stream, DType dtype, int64_t multiplier) {
  const Dims shape = read_dims(stream);
  const Dims strides = read_dims(stream);
  int64_t span = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) span += (shape[axis] - 1) * strides[axis];
  const Expr whole = arange(1009) * multiplier % 1009 % 97 + 1;
  const NDArray period = cast(is_float(dtype) ? whole / 32 : whole, dtype);
  return period.broadcast_to({span / 1009 + 1, 1009}).copy().restrided(shape, strides);
}

}  // namespace

int main() try {
  std::cout << build_info() << '\n' << thread_count() << '\n' << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    Row row;
    std::string dtype_name;
    fields >> row.op >> dtype_name >> row.has_output;
    const DType dtype = *std::ranges::find(kFixedWidthDTypes, dtype_name, name_of);
    row.axes = read_dims(fields);
    row.a = read_operand(fields, dtype, 7919);
    row.b = read_operand(fields, dtype, 104729);
    NDArray out;
    const double seconds = kTimers.at(row.op)(row, out);
    std::cout << seconds << ' ' << mean(abs(cast(out, DType::Float64))).item<double>() << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
