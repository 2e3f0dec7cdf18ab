// Calls every op through the C ABI with mutations of its table's rows. A call must work or be refused with a cause. It
// must not crash, hang, leak, write outside its outputs, leave part of one unwritten, or write at all if it is refused.
//
// A call follows from its number. ND4J_FIRST_CALL and ND4J_CALLS choose which to make.

#include <sys/time.h>

#include <csignal>
#include <deque>
#include <iostream>

#include "abuse/mutator.h"
#include "harness/valid_calls.h"
#include "legacy/calls.h"

namespace nd4j::test {
namespace {

int64_t setting(const char* name, int64_t fallback) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text != nullptr ? std::stoll(text) : fallback;
}

// A Guarded array shows stray writes. A sanitizer shows stray reads as well, but only around an array of its own.
class Operand {
 public:
  Operand(const Values& values, Mutator& random) : handle_(place(values, random)) {}

  [[nodiscard]] const Handle& handle() const { return handle_; }
  [[nodiscard]] const NDArray& array() const { return handle_.array(); }
  [[nodiscard]] bool guards_intact() const { return !guarded_ || guarded_->guards_intact(); }
  [[nodiscard]] bool unchanged() const { return !guarded_ || guarded_->unchanged(); }

  // For an array that started with no elements. A narrow one could hold the pattern by chance.
  [[nodiscard]] bool has_unwritten_element() const {
    if (array().size() == 0 || size_of(array().dtype()) < 4 || array().dtype() == DType::Utf8) return false;
    const Number pattern = read(Guarded({}, array().dtype()).array()).elements[0];
    return std::ranges::count(read(array()).elements, pattern) > 0;
  }

 private:
  NDArray place(const Values& values, Mutator& random) {
    const DType dtype = values.dtype.value_or(DType::Float32);
    const int64_t count = element_count(values.shape);
    if (dtype == DType::Utf8)
      return strings(std::vector<std::string>(count, random.one_in(2) ? "a b" : ""), values.shape);
    if (count == 0) return empty(values.shape, dtype);
    if (!values.elements.empty() && !values.shape.empty() && random.one_in(16)) {
      const NDArray whole = make(values);
      return whole.sliced(random.below(whole.rank()), {0, 1}).broadcast(values.shape);
    }
    const Layout layout = random.one_in(2) ? Layout::C : random.pick(kLayouts);
    if (random.one_in(2)) return Guarded(values, dtype).array().copy(layout == Layout::F ? Order::F : Order::C);
    return guarded_.emplace(values, dtype, layout).array();
  }

  std::optional<Guarded> guarded_;
  Handle handle_;
};

class Trial {
 public:
  Trial(int64_t number, const std::string& name, const TabledOp& op)
      : number_(number), name_(name), op_(op), random_(number), call_(random_.mutated(random_.pick(op.rows))) {}

  // Returns whether the call worked.
  bool run() {
    for (const Values& input : call_.inputs) inputs_.emplace_back(input, random_);
    if (!op_.family && random_.one_in(4)) infer_for_vast_inputs();
    if (!op_.family && !infer_outputs()) return refused();
    if (random_.one_in(10)) random_.spoil(call_.outputs);
    for (const Values& output : call_.outputs) {
      const size_t i = outputs_.size();
      const bool in_place = i < inputs_.size() && call_.inputs[i].dtype == output.dtype &&
                            output.dtype != DType::Utf8 && call_.inputs[i].shape == output.shape && random_.one_in(4);
      outputs_.push_back(in_place ? inputs_[i] : Operand({output.shape, {}, output.dtype}, random_));
      is_in_place_ |= in_place;
    }
    // A Handle has no buffer for strings, and says so.
    lastErrorMessage();
    if (!(op_.family ? run_legacy_op() : random_.one_in(2) ? run_in_context() : run_borrowed())) return refused();

    const bool reads_outputs = op_.family || nd4j_may_read_outputs(op_hash(name_));
    for (const Operand& input : inputs_) expect(is_in_place_ || input.unchanged(), "wrote an input");
    for (const Operand& output : outputs_) {
      expect(output.guards_intact(), "wrote outside an output");
      expect(reads_outputs || !output.has_unwritten_element(), "left part of an output unwritten");
    }
    return true;
  }

  void expect(bool condition, std::string_view otherwise) const {
    if (!condition) ADD_FAILURE() << *this << ": " << otherwise;
  }

  friend std::ostream& operator<<(std::ostream& stream, const Trial& trial) {
    return stream << "call " << trial.number_ << ", " << trial.name_ << trial.call_;
  }

 private:
  [[nodiscard]] bool refused() const {
    if (is_too_large_) return false;
    const std::string message = nd4j_last_error();
    // The standard library's own exceptions do not get the op's name, and say nothing of the cause.
    expect(op_.family || message.starts_with(name_ + ": "), "is refused with no cause: " + message);
    for (const auto* operands : {&inputs_, &outputs_})
      expect(std::ranges::all_of(*operands, &Operand::unchanged), "wrote before it failed: " + message);
    return false;
  }

  template <class Use>
  bool with_borrowed_call(const Use& use) const {
    const auto borrowed = [](const std::deque<Operand>& operands) {
      std::vector<Nd4jArray> arrays;
      arrays.reserve(operands.size());
      for (const Operand& operand : operands) arrays.push_back(operand.handle().borrowed());
      return arrays;
    };
    const std::vector<Nd4jArray> inputs = borrowed(inputs_);
    const std::vector<Nd4jArray> outputs = borrowed(outputs_);
    const auto& [ints, floats, bools, dtypes, random] = call_.arguments;
    const std::vector<int32_t> codes = dtype_codes();
    Nd4jRandomState state{number_, 1};
    return use(Nd4jOpCall{inputs.data(), std::ssize(inputs), outputs.data(), std::ssize(outputs), ints.data(),
                          std::ssize(ints), floats.data(), std::ssize(floats), bools.data(), std::ssize(bools),
                          codes.data(), std::ssize(codes), &state}) == 0;
  }

  [[nodiscard]] std::vector<NDArray> input_arrays() const {
    std::vector<NDArray> arrays(inputs_.size());
    std::ranges::transform(inputs_, arrays.begin(), &Operand::array);
    return arrays;
  }

  [[nodiscard]] std::vector<int32_t> dtype_codes() const {
    std::vector<int32_t> codes;
    for (const DType dtype : call_.arguments.dtypes) codes.push_back(static_cast<int32_t>(dtype));
    return codes;
  }

  // Shapes need no memory, so here an extent can be large enough to overflow a shape function's arithmetic.
  void infer_for_vast_inputs() {
    const OpDef& op = find_op(name_);
    const int64_t old = random_.below(5) + 1;
    const int64_t vast = (int64_t{1} << (random_.below(45) + 15)) - random_.below(2);
    std::vector<NDArray> arrays;
    for (const Operand& input : inputs_) {
      Dims shape = input.array().shape();
      std::ranges::replace(shape, old, vast);
      if (op.needs_values(arrays.size()) || rough_count(shape) >= 0x1p59) {
        arrays.push_back(input.array());
      } else {
        arrays.emplace_back(nullptr, input.array().dtype(), shape, dense_strides(shape));
      }
    }
    const auto& [ints, floats, bools, dtypes, random] = call_.arguments;
    try {
      infer_shapes(op, {arrays, {}, ints, floats, bools, dtypes});
    } catch (const std::exception& error) {
      expect(dynamic_cast<const Error*>(&error) != nullptr, std::string("is refused with no cause: ") + error.what());
    }
  }

  bool infer_outputs() {
    call_.outputs.clear();
    int64_t length = 0;
    if (!with_borrowed_call(
            [&](const Nd4jOpCall& call) { return nd4j_infer_shapes(op_hash(name_), &call, nullptr, 0, &length); }))
      return false;
    const std::vector<NDArray> arrays = input_arrays();
    const auto& [ints, floats, bools, dtypes, random] = call_.arguments;
    for (const Shape& shape : infer_shapes(find_op(name_), {arrays, {}, ints, floats, bools, dtypes})) {
      is_too_large_ |= element_count(shape.dims) > Mutator::kMostElements || call_.outputs.size() > 1000;
      if (is_too_large_) return false;
      call_.outputs.push_back({shape.dims, {}, shape.dtype});
    }
    return true;
  }

  [[nodiscard]] bool run_borrowed() const {
    return with_borrowed_call([&](const Nd4jOpCall& call) { return nd4j_run_op(op_hash(name_), &call); });
  }

  bool run_in_context() {
    const std::unique_ptr<OpaqueContext, void (*)(OpaqueContext*)> context(createGraphContext(0), deleteGraphContext);
    setRandomGeneratorStates(getGraphContextRandomGenerator(context.get()), number_, 1);
    for (int i = 0; const Operand& input : inputs_) {
      void* data = input.array().data();
      setGraphContextInputArray(context.get(), i++, data, input.handle().shape_info(), data, nullptr);
    }
    std::vector<std::shared_ptr<OpaqueDataBuffer>> texts;
    for (int i = 0; const Operand& output : outputs_) {
      OpaqueDataBuffer* buffer = output.handle().buffer();
      if (output.array().dtype() == DType::Utf8)
        buffer = texts.emplace_back(allocateDataBuffer(0, ND4J_UTF8, false), deleteDataBuffer).get();
      setGraphContextOutputBuffer(context.get(), i++, buffer, output.handle().shape_info(), nullptr);
    }
    auto& [ints, floats, bools, dtypes, random] = call_.arguments;
    std::vector<int32_t> codes = dtype_codes();
    setGraphContextIArguments(context.get(), ints.data(), static_cast<int>(ints.size()));
    setGraphContextTArguments(context.get(), floats.data(), static_cast<int>(floats.size()));
    setGraphContextBArguments(context.get(), bools.data(), static_cast<int>(bools.size()));
    setGraphContextDArguments(context.get(), codes.data(), static_cast<int>(codes.size()));
    const int status = execCustomOp2(nullptr, op_hash(name_), context.get());
    lastErrorMessage();
    return status == 0;
  }

  bool run_legacy_op() {
    const auto borrowed = [](const std::deque<Operand>& operands, size_t i) {
      return i < operands.size() ? operands[i].handle().borrowed() : Nd4jArray{};
    };
    const auto& [ints, floats, bools, dtypes, random] = call_.arguments;
    const auto is_text = [](const Values& values) { return values.dtype == DType::Utf8; };
    const Nd4jFamily family = op_.family.value_or(ND4J_RANDOM);
    if (outputs_.empty() || std::ranges::any_of(call_.inputs, is_text) || is_text(call_.outputs[0]) ||
        random_.one_in(2)) {
      Nd4jRandomState state{number_, 1};
      const Nd4jLegacyCall call{
          family,      op_.number,       borrowed(inputs_, 0), borrowed(inputs_, 1), borrowed(outputs_, 0),
          ints.data(), std::ssize(ints), floats.data(),        std::ssize(floats),   !bools.empty() && bools[0],
          &state};
      return nd4j_run_legacy(&call) == 0;
    }
    // NativeOps takes extraParams with no length, and must trust that they are all there.
    OpArguments padded = call_.arguments;
    if (!floats.empty()) padded.floats.resize(floats.size() + 8);
    const std::vector<NDArray> arrays = input_arrays();
    try {
      run_legacy(family, op_.number, arrays, outputs_[0].array(), padded, seeded(number_).get());
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  int64_t number_;
  const std::string& name_;
  const TabledOp& op_;
  Mutator random_;
  Call call_;
  std::deque<Operand> inputs_;
  std::deque<Operand> outputs_;
  bool is_in_place_ = false;
  bool is_too_large_ = false;
};

// Names the call that crashes the process, or that has spun for a minute of processor time.
class Watch {
 public:
  explicit Watch(const Trial& trial) {
    watched = &trial;
    for (const int signal : kSignals) std::signal(signal, report);
    const itimerval limit{.it_value = {.tv_sec = setting("ND4J_CALL_SECONDS", 60)}};
    setitimer(ITIMER_PROF, &limit, nullptr);
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() {
    const itimerval never{};
    setitimer(ITIMER_PROF, &never, nullptr);
    for (const int signal : kSignals) std::signal(signal, SIG_DFL);
  }

 private:
  static void report(int signal) {
    std::cout << *watched << (signal == SIGPROF ? ": hangs" : ": crashes") << std::endl;  // NOLINT
    std::_Exit(1);
  }

  static constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF};
  static inline const Trial* watched = nullptr;
};

TEST(MutatedCalls, GiveAResultOrACause) {
  std::vector<std::pair<std::string, const TabledOp*>> ops;
  for (const auto& [name, op] : valid_calls()) {
    // Legacy ops share nearly all their checks, and named ops have their own.
    if (!op.rows.empty() && !name.starts_with("print_")) ops.insert(ops.end(), op.family ? 1 : 4, {name, &op});
  }
  const int64_t first = setting("ND4J_FIRST_CALL", 0);
  const int64_t count = setting("ND4J_CALLS", 20'000);
  const int64_t in_use = nd4j_bytes_in_use();
  nd4j_set_memory_limit(in_use + (256 << 20));
  int64_t worked = 0;
  for (int64_t number = first; number < first + count; ++number) {
    const auto& [name, op] = ops[number % ops.size()];
    {
      Trial trial(number, name, *op);
      const Watch watch(trial);
      worked += trial.run() ? 1 : 0;
    }
    ASSERT_EQ(nd4j_bytes_in_use(), in_use) << "call " << number << " of " << name << " leaks";
  }
  nd4j_set_memory_limit(-1);
  std::cout << worked << " of " << count << " calls worked\n";
  EXPECT_GE(worked, count / 3) << "too few calls get as far as an op's body";
}

}  // namespace
}  // namespace nd4j::test
