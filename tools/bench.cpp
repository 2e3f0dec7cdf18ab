#include <fmt/format.h>

#include <chrono>
#include <fstream>

#include "commands.h"
#include "text.h"

namespace nd4j::tool {
namespace {

// In milliseconds, ascending. There is at least one.
std::vector<double> latencies(double seconds, const std::function<void()>& run) {
  std::vector<double> all;
  double total = 0;
  while (all.empty() || total < seconds * 1e3) {
    const auto start = std::chrono::steady_clock::now();
    run();
    all.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    total += all.back();
  }
  std::ranges::sort(all);
  return all;
}

// The most that has been resident at once. getrusage would count the parent process's memory too.
double peak_mebibytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes / 1024;
}

}  // namespace

void bench(const Job& job, double seconds, const std::string& trace_file) {
  const double memory_at_start = peak_mebibytes();
  const Graph graph = job.load();
  const NamedArrays inputs = job.sample_inputs(graph);
  const Graph::Names outputs = job.output_names();
  const auto run = [&](const Graph::Observer& observer) { static_cast<void>(graph.run(inputs, outputs, observer)); };
  const auto unobserved = [&] { run({}); };
  fmt::print("{}\nFirst run, with planning: {:.3f} ms\n", build_info(), latencies(0, unobserved)[0]);
  latencies(seconds / 5, unobserved);
  const std::vector<double> times = latencies(seconds, unobserved);
  const auto percentile = [&](size_t share) { return times[(times.size() - 1) * share / 100]; };
  fmt::print("{} runs: p50 {:.4f} ms, p90 {:.4f} ms, p99 {:.4f} ms\n", times.size(), percentile(50), percentile(90),
             percentile(99));
  fmt::print("Peak memory: {:.1f} MiB, which is {:.1f} MiB more than before loading\n\n", peak_mebibytes(),
             peak_mebibytes() - memory_at_start);

  std::map<std::pair<std::string, std::string>, double> totals;
  const size_t runs =
      latencies(seconds / 5, [&] {
        run([&](const GraphStep& step, double begin, double end) { totals[{step.name, step.op}] += end - begin; });
      }).size();
  std::vector<std::pair<double, std::string>> rows;
  double sum = 0;
  for (const auto& [step, total] : totals) {
    rows.emplace_back(total, printable(step.first + "  (" + step.second + ")"));
    sum += total;
  }
  std::ranges::sort(rows, std::greater());
  fmt::print("{:>10} {:>6}  step\n", "ms", "share");
  for (const auto& [total, label] : rows)
    fmt::print("{:10.4f} {:5.1f}%  {}\n", total * 1e3 / static_cast<double>(runs), total * 100 / sum, label);

  if (trace_file.empty()) return;
  std::string events;
  run([&](const GraphStep& step, double begin, double end) {
    events += fmt::format(R"({}{{"name": {}, "cat": {}, "ph": "X", "pid": 1, "tid": 1, "ts": {:.3f}, "dur": {:.3f}}})",
                          events.empty() ? "" : ",\n", json_string(step.name), json_string(step.op), begin * 1e6,
                          (end - begin) * 1e6);
  });
  write_text(trace_file, "{\"traceEvents\": [\n" + events + "\n]}\n");
}

}  // namespace nd4j::tool
