// Our side of compare_ops.py. Reads one call a line: the op, an .npz file of its inputs, and then a count and that many
// values for each kind of argument. Answers with the median seconds, or "error" and the message.

#include <iostream>
#include <sstream>

#include "timing.h"

using namespace nd4j;

namespace {

template <class Read, class List>
void read_list(std::istream& stream, List& list) {
  size_t count = 0;
  stream >> count;
  for (Read value{}; count > 0 && stream >> value; --count) list.push_back(static_cast<List::value_type>(value));
}

double time_call(const std::string& line) {
  std::istringstream fields(line);
  std::string op;
  std::string file;
  fields >> op >> file;
  std::vector<NDArray> inputs;
  for (const auto& [name, array] : load_npz(file)) inputs.push_back(array);
  OpArguments arguments;
  read_list<int64_t>(fields, arguments.ints);
  read_list<double>(fields, arguments.floats);
  read_list<int>(fields, arguments.bools);
  read_list<int>(fields, arguments.dtypes);
  return median_seconds([&] { call(op, inputs, arguments); });
}

}  // namespace

int main() {
  std::cout << build_info() << '\n' << thread_count() << '\n' << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << time_call(line) << '\n' << std::flush;
    } catch (const std::exception& error) {
      std::cout << "error " << error.what() << '\n' << std::flush;
    }
  }
}
