// Writes docs/ops.md from the registry, and fails when the page is out of date.

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "harness/values.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

constexpr std::string_view kCommand = "ND4J_WRITE_DOCS=1 tests_cpu/run_tests.sh --gtest_filter='OpReference.*'";

constexpr std::string_view kIntroduction = R"(# Named ops

Call an op by its name or a synonym. The names, hashes and argument orders are ND4J's.

```cpp
nd4j::NDArray p = nd4j::call("softmax", {x}, {.ints = {1}})[0];
```

- `[x]` is optional, `x...` repeats, and `a = 1` gives an argument's default. An input or output with no dtype beside it
  may hold any number or bool.
- Ops on `x` and `y` broadcast them by NumPy's rule. They compute in the wider dtype, or in the float one if only one is
  a float. A new result has the dtype of `x`, and an output that you pass keeps its own.
- A `_bp` op takes the forward op's inputs and then `dOut`, the gradient of its result, which may broadcast.
- An updater returns the update to subtract from the parameters, and its new state.
- Outputs may have any strides, and may overlap the inputs.

| Op | Synonyms | Result | Inputs | Outputs | Arguments |
|---|---|---|---|---|---|
)";

template <class Item, class Describe>
std::string joined(const std::vector<Item>& items, const Describe& describe) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ", ") + describe(item);
  return text;
}

std::string code(const std::string& name) { return "`" + name + "`"; }

std::string describe_port(const Port& port) {
  std::string name = port.name;
  if (port.presence == Presence::Optional) name = "[" + name + "]";
  if (port.presence == Presence::Repeated) name += "...";
  const std::string_view dtypes = port.dtypes.description;
  return code(name) + (dtypes == kNumbers.description ? "" : " (" + std::string(dtypes) + ")");
}

std::string reference_page() {
  std::vector<const OpDef*> ops = registered_ops();
  std::erase_if(ops, [](const OpDef* op) { return op->name.starts_with("test_"); });
  std::ranges::sort(ops,
                    [](const OpDef* a, const OpDef* b) { return strcasecmp(a->name.c_str(), b->name.c_str()) < 0; });
  std::string page(kIntroduction);
  for (const OpDef* op : ops) {
    EXPECT_FALSE(op->summary.empty()) << op->name << " has no summary";
    for (const std::string& cell :
         {code(op->name), joined(op->synonyms, code), op->summary, joined(op->inputs, describe_port),
          joined(op->outputs, describe_port), op->arguments})
      page += "| " + cell + " ";
    page += "|\n";
  }
  return page + "\nThis page is generated from the op registry by\n`" + std::string(kCommand) + "`.\n";
}

TEST(OpReference, IsUpToDate) {
  const std::string page = reference_page();
  const Path file = kSourceFolder / "docs/ops.md";
  if (std::getenv("ND4J_WRITE_DOCS") != nullptr) std::ofstream(file) << page;
  EXPECT_TRUE(read_file(file) == page) << "docs/ops.md is out of date. Run: " << kCommand;
}

}  // namespace
}  // namespace nd4j::test
