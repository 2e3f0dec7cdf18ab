// Every op of the topic, where any of its axes is empty or has one element.

#include "ops/recurrent/support.h"

namespace nd4j::test {
namespace {

void for_each_size(std::initializer_list<int64_t> extents,
                   const std::function<void(int64_t, int64_t, int64_t, int64_t)>& body) {
  for (const int64_t steps : extents) {
    for (const int64_t batch : extents) {
      for (const int64_t features : extents) {
        for (const int64_t units : extents) {
          SCOPED_TRACE(to_string(Dims{steps, batch, features, units}));
          body(steps, batch, features, units);
        }
      }
    }
  }
}

void expect_written(const std::string& op, const std::vector<NDArray>& inputs, const OpArguments& arguments = {}) {
  std::vector<NDArray> outputs = call(op, inputs, arguments);
  for (NDArray& output : outputs) output = full(output.shape(), std::nan(""), DType::Float64);
  call_into(op, inputs, outputs, arguments);
  for (const NDArray& output : outputs) EXPECT_TRUE(all(isfinite(output)).item<bool>()) << op;
}

void expect_both_written(const std::string& op, const std::vector<NDArray>& inputs, const OpArguments& arguments = {}) {
  expect_written(op, inputs, arguments);
  expect_written(op + "_bp", inputs + seeds_for(call(op, inputs, arguments)), arguments);
}

TEST(RecurrentExtents, EveryOutputIsWritten) {
  for_each_size({0, 1, 3}, [](int64_t t, int64_t n, int64_t k, int64_t u) {
    const NDArray lengths = full({n}, 2, DType::Int32);
    expect_both_written("lstmLayer",
                        noises({{n, k, t}, {2, k, 4 * u}, {2, u, 4 * u}, {2, 4 * u}}) + std::vector{lengths} +
                            noises({{2, n, u}, {2, n, u}, {2, 3 * u}}),
                        {.ints = {2, 3, 2, 0, 0}, .bools = {true, true, true, true, true, true, true, true}});
    expect_written("lstmBlock",
                   std::vector{scalar(2)} + noises({{t, n, k}, {n, u}, {n, u}, {k + u, 4 * u}, {u}, {u}, {u}, {4 * u}}),
                   {.ints = {1}});
    expect_written("lstm", noises({{t, n, k}, {n, k}, {n, u}, {k, 4 * u}, {k, 4 * u}, {3 * u}, {u, k}, {4 * u}}),
                   {.ints = {1, 1}, .floats = {1, 1}});
    expect_both_written("gru", noises({{t, n, k}, {n, u}, {k, 3 * u}, {u, 3 * u}, {3 * u}}));
    expect_both_written("gruCell", noises({{n, k}, {n, u}, {k + u, 2 * u}, {k + u, u}, {2 * u}, {u}}));
    expect_written("static_bidirectional_rnn",
                   noises({{t, n, k}, {k, u}, {u, u}, {2 * u}, {k, k}, {k, k}, {2 * k}}) + std::vector{lengths});
    expect_written("sru", noises({{n, k, t}, {3 * k, k}, {2 * k}, {n, k}, {n, k}}));
    expect_written("sru_bp", noises({{n, k, t}, {3 * k, k}, {2 * k}, {n, k}, {n, k, t}, {n, k}, {n, k, t}}));
    const Dims x{t, n, 2 * k};
    const Dims state{n, 2 * k};
    expect_written("sru_bi", noises({x, {2 * k, 6 * k}, {4 * k}, state, state}));
    expect_written("sru_bi_bp", noises({x, {2 * k, 6 * k}, {4 * k}, state, x, state, x, state}));
    const std::vector<NDArray> qkv = noises({{n, k, t}, {n, k, u}, {n, t, u}});
    expect_both_written("dot_product_attention", qkv);
    expect_written("dot_product_attention", qkv + noises({{n, u}}), {.ints = {1, 1}});
    expect_both_written("multi_head_dot_product_attention",
                        qkv + noises({{2, u, k}, {2, u, k}, {2, k, t}, {2 * k, n}}));
  });
}

TEST(RecurrentExtents, GradientsWithAxesOfOne) {
  for_each_size({1, 2}, [](int64_t t, int64_t n, int64_t k, int64_t u) {
    check_all_outputs("lstmLayer", noises({{n, k, t}, {k, 4 * u}, {u, 4 * u}, {4 * u}}),
                      {.ints = {2, 1, 2, 0, 0}, .bools = {true}});
    check_all_outputs("gru", noises({{t, n, k}, {n, u}, {k, 3 * u}, {u, 3 * u}, {3 * u}}));
    check_all_outputs("multi_head_dot_product_attention",
                      noises({{n, k, t}, {n, k, u}, {n, t, u}, {2, u, k}, {2, u, k}, {2, k, t}, {2 * k, n}}));
  });
}

}  // namespace
}  // namespace nd4j::test
