// A .npz file is a zip archive of .npy files.

#include <zip.h>

#include <deque>

#include "io/files.h"
#include "io/npy.h"
#include "nd4j/io.h"

namespace nd4j {
namespace {

constexpr std::string_view kSuffix = ".npy";
constexpr uint64_t kDefaultExpansion = 100;
constexpr uint64_t kLeastDefaultBytes = uint64_t{1} << 30;
// No deflate stream grows by more.
constexpr uint64_t kDeflateExpansion = 1032;
// zlib's default, as in NumPy. libzip's own is 9, which is several times slower for next to nothing.
constexpr uint32_t kDeflateLevel = 6;

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Archive open_archive(const std::filesystem::path& path, int flags) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), flags, &code), zip_discard);
  if (archive) return archive;
  require(code != ZIP_ER_NOZIP, "not a .npz file: it has no zip directory, so it is of another kind or truncated");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail("cannot open the archive: {}", std::string_view(reason));
}

void check(const Archive& archive, bool succeeded) {
  if (!succeeded) fail("{}", zip_strerror(archive.get()));
}

// The directory's sizes are only claims, so each is held against what the file could really unpack to.
std::vector<zip_stat_t> checked_members(const Archive& archive, uint64_t file_bytes, uint64_t max_bytes) {
  std::vector<zip_stat_t> members(zip_get_num_entries(archive.get(), 0));
  uint64_t allowance = max_bytes;
  for (size_t i = 0; i < members.size(); ++i) {
    zip_stat_t& member = members[i];
    check(archive, zip_stat_index(archive.get(), i, 0, &member) == 0);
    require(member.comp_method == ZIP_CM_STORE || member.comp_method == ZIP_CM_DEFLATE,
            "'{}' has compression method {}, and not stored or deflated", member.name, member.comp_method);
    const uint64_t expansion = member.comp_method == ZIP_CM_STORE ? 1 : kDeflateExpansion;
    require(member.comp_size <= file_bytes && member.size / expansion <= member.comp_size,
            "'{}' claims {} bytes, which the archive cannot hold", member.name, member.size);
    require(member.size <= allowance, "it unpacks to more than the limit of {} bytes; max_bytes raises that",
            max_bytes);
    allowance -= member.size;
  }
  return members;
}

NDArray read_member(const Archive& archive, const zip_stat_t& member) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive.get(), member.index, 0),
                                                               zip_fclose);
  check(archive, file != nullptr);
  const auto read_some = [&](char* destination, size_t bytes) {
    const zip_int64_t count = zip_fread(file.get(), destination, bytes);
    if (count < 0) fail("damaged: {}", zip_file_strerror(file.get()));
    return static_cast<size_t>(count);
  };
  io::Source source(member.size, [&](char* destination, size_t bytes) {
    require(read_some(destination, bytes) == bytes, "truncated: it is shorter than the archive's directory says");
  });
  NDArray array = io::decode_npy(source);
  // libzip compares the checksum only on reaching the end.
  std::array<char, 4096> rest;
  while (source.remaining() > 0)
    source.read(rest.data(), std::min<uint64_t>(rest.size(), source.remaining()), "the rest");
  require(read_some(rest.data(), 1) == 0, "damaged: it is longer than the archive's directory says");
  return array;
}

// Feeds one array's bytes to libzip, which asks for them while it closes the archive.
struct Feed {
  io::Source source;
  uint64_t size = source.remaining();
  std::exception_ptr failure;

  static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
    Feed& feed = *static_cast<Feed*>(self);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_READ: return feed.read(static_cast<char*>(data), length);
      case ZIP_SOURCE_STAT: {
        auto* facts = static_cast<zip_stat_t*>(data);
        facts->size = feed.size;
        facts->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      }
      case ZIP_SOURCE_ERROR: {
        zip_error_t error;
        zip_error_init_with_code(&error, ZIP_ER_INTERNAL);
        return zip_error_to_data(&error, data, length);
      }
      default: return 0;
    }
  }

  zip_int64_t read(char* destination, uint64_t most) noexcept {
    try {
      const uint64_t count = std::min(most, source.remaining());
      source.read(destination, count, "the data");
      return static_cast<zip_int64_t>(count);
    } catch (...) {
      failure = std::current_exception();
      return -1;
    }
  }
};

void add_member(const Archive& archive, const std::string& name, Feed& feed, Compression compression) {
  require(name.find('\0') == std::string::npos && name.size() + kSuffix.size() <= UINT16_MAX,
          "a name has a NUL in it or is too long for a zip archive");
  zip_source_t* source = zip_source_function(archive.get(), Feed::serve, &feed);
  check(archive, source != nullptr);
  const zip_int64_t index =
      zip_file_add(archive.get(), (name + std::string(kSuffix)).c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  check(archive, index >= 0);
  const bool deflates = compression == Compression::Deflated;
  check(archive, zip_set_file_compression(archive.get(), index, deflates ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                          deflates ? kDeflateLevel : 0) == 0);
}

}  // namespace

NamedArrays load_npz(const std::filesystem::path& path, std::optional<uint64_t> max_bytes) {
  return io::concerning("load_npz", path.native(), [&] {
    const uint64_t file_bytes = io::size_of_file(path);
    const Archive archive = open_archive(path, ZIP_RDONLY);
    const uint64_t limit = max_bytes.value_or(std::max(file_bytes * kDefaultExpansion, kLeastDefaultBytes));
    NamedArrays arrays;
    for (const zip_stat_t& member : checked_members(archive, file_bytes, limit)) {
      std::string_view name = member.name;
      if (name.ends_with('/')) continue;
      if (name.ends_with(kSuffix)) name.remove_suffix(kSuffix.size());
      arrays[std::string(name)] = io::concerning("load_npz", member.name, [&] { return read_member(archive, member); });
    }
    return arrays;
  });
}

void save_npz(const std::filesystem::path& path, const NamedArrays& arrays, Compression compression) {
  io::concerning("save_npz", path.native(), [&] {
    io::Replacement file(path);
    std::deque<Feed> feeds;
    Archive archive = open_archive(file.path(), ZIP_TRUNCATE);
    check(archive, zip_set_archive_flag(archive.get(), ZIP_AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE, 1) == 0);
    for (const auto& [name, array] : arrays) {
      io::concerning("save_npz", name,
                     [&] { add_member(archive, name, feeds.emplace_back(io::encode_npy(array)), compression); });
    }
    const bool is_written = zip_close(archive.get()) == 0;
    if (is_written) std::ignore = archive.release();
    for (const Feed& feed : feeds) {
      if (feed.failure) std::rethrow_exception(feed.failure);
    }
    check(archive, is_written);
    file.commit();
  });
}

}  // namespace nd4j
