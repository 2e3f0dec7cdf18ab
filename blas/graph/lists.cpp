#include "graph/lists.h"

#include <numeric>

#include "core/require.h"
#include "nd4j/factories.h"
#include "nd4j/functions.h"

namespace nd4j::graph {
namespace {

// An item takes memory even if it has no elements, and an empty array can have any number of rows.
int64_t checked_size(int64_t items) {
  constexpr int64_t kMostItems = 1 << 22;
  require(items >= 0 && items <= kMostItems, "a list cannot have {} items: the limit is {}", items, kMostItems);
  return items;
}

class ListCall {
 public:
  ListCall(const Node& node, std::span<const Datum* const> inputs) : node_(node), inputs_(inputs) {
    if (const auto* given = inputs.empty() ? nullptr : std::get_if<std::shared_ptr<List>>(inputs[0])) {
      list_ = *given;
      inputs_ = inputs.subspan(1);
    } else {
      require(node.role == Role::CreateList || node.role == Role::SplitList || node.role == Role::UnstackList,
              "its first input must be a list");
      list_ = std::make_shared<List>();
    }
    // TensorFlow orders the ops by a last input, which here is the list again.
    while (!inputs_.empty() && !std::holds_alternative<NDArray>(*inputs_.back()))
      inputs_ = inputs_.first(inputs_.size() - 1);
  }

  Datum run() {
    switch (node_.role) {
      case Role::CloneList: return std::make_shared<List>(*list_);
      case Role::ListSize: return scalar(static_cast<int32_t>(list_->size));
      case Role::ReadList: return item(index());
      case Role::GatherList: return gathered();
      case Role::ConcatenateList: return concatenated();
      case Role::CreateList: create(); break;
      case Role::WriteList:
        write(inputs_.size() > 1 ? index() : integers(1, "the index")[0], array(inputs_.size() > 1 ? 1 : 0));
        break;
      case Role::DeleteFromList: remove(); break;
      case Role::ScatterList: scatter(); break;
      case Role::SplitList: split(); break;
      default: unstack();
    }
    return list_;
  }

 private:
  [[nodiscard]] const NDArray& array(size_t i) const {
    require(i < inputs_.size(), "needs {} arrays after its list, but got {}", i + 1, inputs_.size());
    return array_in(*inputs_[i]);
  }

  // From an input if there is one, and otherwise from the integer arguments.
  [[nodiscard]] std::vector<int64_t> integers(size_t input, std::string_view name) const {
    if (input < inputs_.size()) return array(input).to_vector<int64_t>();
    require(!node_.arguments.ints.empty(), "{} is missing", name);
    return {node_.arguments.ints.begin(), node_.arguments.ints.end()};
  }

  [[nodiscard]] int64_t index() const {
    const std::vector<int64_t> given = integers(0, "the index");
    require(!given.empty(), "the index is empty");
    return given[0];
  }

  [[nodiscard]] const NDArray& item(int64_t position) const {
    const auto found = list_->items.find(position);
    require(found != list_->items.end(), "item {} of a list of {} has not been written", position, list_->size);
    return found->second;
  }

  void create() {
    if (!inputs_.empty() || !node_.arguments.ints.empty()) list_->size = checked_size(index());
    if (!node_.arguments.dtypes.empty()) list_->dtype = node_.arguments.dtypes[0];
  }

  // -1 appends.
  void write(int64_t position, const NDArray& value) {
    if (position < 0) position += list_->size + 1;
    require(position >= 0 && position < INT32_MAX, "position {} is out of range", position);
    list_->size = checked_size(std::max(list_->size, position + 1));
    list_->items.insert_or_assign(position, value);
  }

  void remove() {
    int64_t position = inputs_.empty() ? -1 : index();
    if (position < 0) position += list_->size;
    require(position >= 0 && position < list_->size, "position {} is out of range for a list of {}", position,
            list_->size);
    list_->items.erase(position);
    for (auto next = list_->items.upper_bound(position); next != list_->items.end();) {
      auto moved = list_->items.extract(next++);
      --moved.key();
      list_->items.insert(std::move(moved));
    }
    --list_->size;
  }

  [[nodiscard]] std::vector<NDArray> written() const {
    std::vector<NDArray> all;
    all.reserve(list_->items.size());
    for (const auto& [position, value] : list_->items) all.push_back(value);
    return all;
  }

  // The one index -1 means all.
  [[nodiscard]] NDArray gathered() const {
    const std::vector<int64_t> positions = integers(0, "the list of indices");
    std::vector<NDArray> chosen;
    if (positions == std::vector<int64_t>{-1}) {
      chosen = written();
    } else {
      for (const int64_t position : positions) chosen.push_back(item(position));
    }
    return chosen.empty() ? empty({0}, list_->dtype) : stack(chosen);
  }

  [[nodiscard]] NDArray concatenated() const {
    const std::vector<NDArray> all = written();
    return all.empty() ? empty({0}, list_->dtype) : all[0].rank() == 0 ? stack(all) : concatenate(all);
  }

  void scatter() {
    const NDArray& values = array(1);
    std::vector<int64_t> positions = array(0).to_vector<int64_t>();
    if (positions == std::vector<int64_t>{-1}) {
      positions.resize(checked_size(values.shape(0)));
      std::iota(positions.begin(), positions.end(), 0);
    }
    require(std::ssize(positions) == values.shape(0), "{} indices cannot place the rows of {}", positions.size(),
            values);
    for (size_t i = 0; i < positions.size(); ++i) write(positions[i], values[static_cast<int64_t>(i)]);
  }

  void split() {
    const NDArray& values = array(0);
    int64_t position = 0;
    int64_t start = 0;
    for (const int64_t length : array(1).to_vector<int64_t>()) {
      require(length >= 0 && length <= values.shape(0) - start, "the sizes do not fit the rows of {}", values);
      write(position++, values.slice(0, start, start + length));
      start += length;
    }
  }

  void unstack() {
    const NDArray& values = array(0);
    const int64_t axis = node_.arguments.ints.empty() ? 0 : node_.arguments.ints[0];
    for (int64_t i = 0; i < checked_size(values.shape(axis)); ++i) write(i, values.selected(axis, i));
  }

  const Node& node_;
  std::span<const Datum* const> inputs_;
  std::shared_ptr<List> list_;
};

}  // namespace

const NDArray& array_in(const Datum& datum) {
  const auto* array = std::get_if<NDArray>(&datum);
  require(array != nullptr, "needs an array, but got a list");
  return *array;
}

Datum run_list_op(const Node& node, std::span<const Datum* const> inputs) { return ListCall(node, inputs).run(); }

}  // namespace nd4j::graph
