// Writes docs/ops/ from the registry, and fails when a page is out of date.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "harness/values.h"
#include "project/commands.h"

namespace nd4j::test {
namespace {

constexpr std::string_view kCommand = "ND4J_WRITE_DOCS=1 tests_cpu/run_tests.sh --gtest_filter='OpReference.*'";

constexpr std::string_view kHeader = R"(

[The op reference](../ops.md) explains the notation.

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

std::string reference_page(const std::string& topic) {
  std::vector<const OpDef*> ops = registered_ops();
  std::erase_if(ops, [&](const OpDef* op) { return op->topic != topic; });
  std::ranges::sort(ops,
                    [](const OpDef* a, const OpDef* b) { return strcasecmp(a->name.c_str(), b->name.c_str()) < 0; });
  std::string page = "# Named ops: " + topic + std::string(kHeader);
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
  std::set<std::string> topics;
  for (const OpDef* op : registered_ops()) topics.emplace(op->topic);
  topics.erase("");
  for (const std::string& topic : topics) {
    const std::string page = reference_page(topic);
    const Path file = kSourceFolder / "docs/ops" / (topic + ".md");
    if (std::getenv("ND4J_WRITE_DOCS") != nullptr) std::ofstream(file) << page;
    EXPECT_TRUE(read_file(file) == page) << file << " is out of date. Run: " << kCommand;
  }
}

}  // namespace
}  // namespace nd4j::test
