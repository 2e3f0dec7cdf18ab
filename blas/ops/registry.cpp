#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "core/require.h"
#include "ops/catalogue.h"

namespace nd4j {
namespace {

constexpr std::array<uint64_t, 256> kHashTable = [] {
  std::array<uint64_t, 256> table{};
  uint64_t state = 0x544B2FBACAAF1684;
  for (uint64_t& entry : table) {
    for (int round = 0; round < 31; ++round) {
      state ^= state >> 7;
      state ^= state << 11;
      state ^= state >> 10;
    }
    entry = state;
  }
  return table;
}();

std::vector<std::string_view> names_of(const OpDef& op) {
  std::vector<std::string_view> names(op.synonyms.begin(), op.synonyms.end());
  names.emplace_back(op.name);
  return names;
}

// Ops by the hash of each of their names.
class Table {
 public:
  void add(OpDef op) {
    const OpDef& stored = ops_.emplace_back(std::move(op));
    for (const std::string_view name : names_of(stored)) by_hash_.emplace(op_hash(name), &stored);
  }

  [[nodiscard]] const OpDef* find(int64_t hash) const {
    const auto found = by_hash_.find(hash);
    return found == by_hash_.end() ? nullptr : found->second;
  }

  [[nodiscard]] const std::deque<OpDef>& ops() const { return ops_; }

 private:
  std::deque<OpDef> ops_;
  std::unordered_map<int64_t, const OpDef*> by_hash_;
};

// The built-in table never changes, so finding one of its ops takes no lock.
struct Registry {
  Table built_in;
  Table added;
  std::mutex added_mutex;

  Registry() {
    for (const ops::Family& family : ops::families()) {
      for (OpDef& op : ops::ops_of(family)) built_in.add(std::move(op));
    }
  }

  const OpDef* find(int64_t hash) {
    if (const OpDef* op = built_in.find(hash)) return op;
    const std::scoped_lock lock(added_mutex);
    return added.find(hash);
  }
};

// Never destroyed, because other threads may run ops while the process exits.
Registry& registry() {
  static auto* const kInstance = new Registry;
  return *kInstance;
}

}  // namespace

int64_t op_hash(std::string_view name) {
  constexpr uint64_t kMultiplier = 7664345821815920749;
  uint64_t hash = 0xBB40E64DA205B064;
  for (const char letter : name) {
    hash = (hash * kMultiplier) ^ kHashTable[static_cast<uint8_t>(letter)];
    hash = (hash * kMultiplier) ^ kHashTable[0];
  }
  return static_cast<int64_t>(hash);
}

void register_op(OpDef op) {
  const int forms = static_cast<int>(op.expressions != nullptr) + static_cast<int>(op.reduction != nullptr) +
                    static_cast<int>(op.run != nullptr);
  require(forms == 1 && (op.run == nullptr) == (op.shape == nullptr),
          "register_op: '{}' needs either expressions, or a reduction, or both shape and run",
          std::string_view(op.name));
  require(!op.outputs.empty(), "register_op: '{}' declares no outputs", std::string_view(op.name));
  Registry& all = registry();
  const std::scoped_lock lock(all.added_mutex);
  for (const std::string_view name : names_of(op)) {
    require(!name.empty() && name.find_first_of(":;") == std::string_view::npos,
            "register_op: the name '{}' is empty or has ':' or ';' in it", name);
    require(all.built_in.find(op_hash(name)) == nullptr && all.added.find(op_hash(name)) == nullptr,
            "register_op: there is already an op named '{}'", name);
  }
  all.added.add(std::move(op));
}

const OpDef& find_op(std::string_view name) {
  const OpDef* op = registry().find(op_hash(name));
  require(op != nullptr, "there is no op named '{}'", name);
  return *op;
}

const OpDef& find_op(int64_t hash) {
  // A lookup in the table divides, which shows in the time of a small op.
  thread_local std::pair<int64_t, const OpDef*> recent[32];
  auto& [recent_hash, op] = recent[hash & 31];
  if (op == nullptr || recent_hash != hash) op = registry().find(hash);
  recent_hash = hash;
  require(op != nullptr, "there is no op with hash {}", hash);
  return *op;
}

std::vector<const OpDef*> registered_ops() {
  Registry& all = registry();
  const std::scoped_lock lock(all.added_mutex);
  std::vector<const OpDef*> ops;
  for (const Table* table : {&all.built_in, &all.added}) {
    for (const OpDef& op : table->ops()) ops.push_back(&op);
  }
  return ops;
}

}  // namespace nd4j
