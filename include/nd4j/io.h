#pragma once

// NumPy's .npy and .npz files. Every dtype but bfloat16 and utf8 has a form in them. Errors name the file and the
// cause.

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "nd4j/ndarray.h"

namespace nd4j {

// Reads versions 1 to 3, in either byte order, with a header of up to 10,000 bytes. Fortran order is kept.
ND4J_EXPORT NDArray load_npy(const std::filesystem::path& path);
// The file is replaced in one step, so a save that fails leaves the old one as it was. That holds for save_npz too.
ND4J_EXPORT void save_npy(const std::filesystem::path& path, const NDArray& array);

// The names have no ".npy", as in NumPy.
using NamedArrays = std::map<std::string, NDArray>;

enum class Compression : uint8_t { Stored, Deflated };

// Refuses an archive whose members unpack to more than `max_bytes` in all. The default is 100 times the file's size,
// and at least 1 GiB.
ND4J_EXPORT NamedArrays load_npz(const std::filesystem::path& path, std::optional<uint64_t> max_bytes = std::nullopt);
ND4J_EXPORT void save_npz(const std::filesystem::path& path, const NamedArrays& arrays,
                          Compression compression = Compression::Stored);

}  // namespace nd4j
