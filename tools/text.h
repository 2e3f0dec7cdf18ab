#pragma once

// Names come from files, and must stay text wherever they are written.

#include <filesystem>
#include <string>
#include <string_view>

namespace nd4j::tool {

// With control characters and bytes that are not UTF-8 spelt as \xNN.
std::string printable(std::string_view text);
// A printable string in quotes, for JSON.
std::string json_string(std::string_view text);
// The same for a label of Graphviz, which also reads entities.
std::string dot_string(std::string_view text);

// The file appears whole or not at all.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace nd4j::tool
