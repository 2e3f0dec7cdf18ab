#include "harness/tables.h"

namespace nd4j::test {
namespace {

TEST(OpCoverage, EveryBuiltInOpHasValueAndErrorRows) {
  for (const OpDef* op : registered_ops()) {
    if (op->name.starts_with("test_")) continue;
    EXPECT_TRUE(OpTable::ops_with_value_rows().contains(op->name)) << op->name << " has no row with values";
    EXPECT_TRUE(OpTable::ops_with_error_rows().contains(op->name)) << op->name << " has no row with an error";
  }
}

}  // namespace
}  // namespace nd4j::test
