#include "io/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

namespace nd4j::io {
namespace {

namespace fs = std::filesystem;

void check(std::string_view action, const std::error_code& code) {
  if (code) fail("cannot {} the file: {}", action, std::string_view(code.message()));
}

void check_call(std::string_view action, bool succeeded) {
  if (!succeeded) check(action, {errno, std::generic_category()});
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_to_read(const fs::path& path) {
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  check_call("open", file != nullptr);
  return file;
}

}  // namespace

uint64_t size_of_file(const fs::path& path) {
  std::error_code code;
  const bool is_regular = fs::is_regular_file(path, code);
  check("open", code);
  require(is_regular, "not a regular file");
  const uint64_t size = fs::file_size(path, code);
  check("open", code);
  return size;
}

Source open_file(const fs::path& path) {
  const uint64_t size = size_of_file(path);
  return {size, [file = std::shared_ptr(open_to_read(path))](char* destination, size_t bytes) {
            if (std::fread(destination, 1, bytes, file.get()) == bytes) return;
            check_call("read", std::ferror(file.get()) == 0);
            fail("truncated while it was being read");
          }};
}

Replacement::Replacement(const fs::path& target) {
  std::error_code code;
  // Replace what a link leads to, and not the link.
  target_ = fs::weakly_canonical(target, code);
  check("create", code);
  const fs::file_status old = fs::status(target_, code);
  require(!fs::exists(old) || fs::is_regular_file(old), "not a regular file");
  // Renaming over a file asks nothing of its own permissions, so a read-only one needs this check.
  if (fs::exists(old)) check_call("write", access(target_.c_str(), W_OK) == 0);

  std::random_device entropy;
  draft_ = target_.parent_path() / (".nd4j-" + std::to_string(entropy()) + "-" + std::to_string(entropy()));
  descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  check_call("create", descriptor_ >= 0);
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), code);
}

Replacement::~Replacement() {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void Replacement::append(const char* bytes, size_t count) const {
  for (size_t done = 0; done < count;) {
    const ssize_t written = write(descriptor_, bytes + done, count - done);
    check_call("write", written >= 0 || errno == EINTR);
    done += std::max<ssize_t>(written, 0);
  }
}

void Replacement::commit() {
  // Without the flush, a crash could leave the new name on a file whose bytes never reached the disk.
  const File written = open_to_read(draft_);
  check_call("write", fsync(fileno(written.get())) == 0);
  check_call("replace", std::rename(draft_.c_str(), target_.c_str()) == 0);
  draft_.clear();
}

}  // namespace nd4j::io
