#include <sys/resource.h>

#include <csignal>

#include "io/files.h"

namespace nd4j::test {
namespace {

namespace fs = std::filesystem;
using Npy = FileTest;

TEST_F(Npy, ReadsEachVersion) {
  for (const char version : {1, 2, 3})
    EXPECT_TRUE(matches(load_npy(file_with(npy("'<u2'", "False", "(2,)", {1, 0, 0, 1}, version))),
                        row({1, 256}).as(DType::UInt16)));
}

TEST_F(Npy, ReadsFortranOrderAndBigEndian) {
  const NDArray loaded = load_npy(file_with(kForeignNpy));
  EXPECT_TRUE(matches(loaded, kForeignValues));
  EXPECT_EQ(loaded.order(), Order::F);
  EXPECT_TRUE(matches(load_npy(file_with(npy("'>f8'", "False", "()", {0x40, 0x04, 0, 0, 0, 0, 0, 0}))), single(2.5)));
}

TEST_F(Npy, ReadsOtherSpellingsOfTheHeader) {
  const NDArray loaded =
      load_npy(file_with(npy_with(R"( {"shape":(1L,2L),"fortran_order" : False,"descr":"i1"} )", "\xFF\2")));
  EXPECT_TRUE(matches(loaded, matrix({{-1, 2}})));
}

TEST_F(Npy, MakesEveryTrueByteOne) {
  const NDArray flags = load_npy(file_with(npy("'|b1'", "False", "(3,)", {0, 1, 62})));
  EXPECT_EQ(flags.dtype(), DType::Bool);
  EXPECT_TRUE(matches(flags.reinterpreted(DType::UInt8), row({0, 1, 1})));
}

TEST_F(Npy, WritesNumpysBytes) {
  save_npy(path(), array<int16_t>({1, 258}));
  std::string dictionary = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  dictionary.resize(128 - 10 - 1, ' ');
  EXPECT_EQ(contents(), npy_with(dictionary + "\n", {1, 0, 2, 1}));
}

TEST_F(Npy, RoundTripsEveryDTypeLayoutAndShape) {
  for (const DType dtype : kFixedWidthDTypes) {
    if (dtype == DType::BFloat16) continue;
    for (const Layout layout : kLayouts) {
      const Dims shapes[] = {{2, 3, 2}, {3, 2}, {}, {0, 3}};
      const Values values = generated(shapes[(static_cast<int>(dtype) + static_cast<int>(layout)) % 4],
                                      [&](int64_t i) { return stored(i + 1, dtype); });
      save_npy(path(), make(values, dtype, layout));
      const NDArray loaded = load_npy(path());
      EXPECT_EQ(loaded.dtype(), dtype);
      EXPECT_TRUE(matches(loaded, values, kExact)) << name_of(layout);
    }
  }
}

TEST_F(Npy, RoundTripsAnArrayOfManyPieces) {
  const NDArray values = arange(100'003);
  save_npy(path(), values);
  EXPECT_TRUE(array_equal(load_npy(path()), values));
}

TEST_F(Npy, NamesTheFileAndTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "not a .npy file"},
      {std::string(10, 0) + kForeignNpy.substr(10), "not a .npy file"},
      {npy("'<f4'", "False", "()", "1234", 4), "unsupported .npy version 4.0"},
      {npy("'<f4'", "False", "(3,)", "12345678"), "truncated: float32 [3] takes 12 bytes, but only 8 are left"},
      {npy("'<f8'", "False", "(1000000, 1000000)"), "truncated: float64 [1000000, 1000000]"},
      {npy("'<f8'", "False", "(99999999999999999999,)"), "the shape (99999999999999999999,) overflows"},
      {npy("'<f8'", "False", "(4294967296, 4294967296)"), "the size of shape [4294967296, 4294967296] overflows"},
      {npy("'<f8'", "False", "(-1,)"), "shape [-1]"},
      {npy("'<f8'", "False", "(1.5,)"), "the header has a malformed shape"},
      {npy("'<f8'", "1", "()"), "the header has a malformed fortran_order"},
      {npy("'<c16'", "False", "()"), "unsupported dtype '<c16' (complex)"},
      {npy("'|O'", "False", "()"), "unsupported dtype '|O' (Python objects)"},
      {npy("''", "False", "()"), "unsupported dtype ''"},
      {npy("[('a', '<i4'), ('b)', '<f4')]", "False", "()"),
       "unsupported dtype [('a', '<i4'), ('b)', '<f4')] (structured)"},
      {npy_with("{'descr': '<f4', 'shape': ()}"), "the header must have just the keys"},
      {npy_with("hello"), "the header has a malformed dictionary: hello"},
      {npy_with(std::string(10001, ' '), "", 2), "the header claims 10001 bytes, and the limit is 10000"},
  };
  for (const auto& [bytes, cause] : cases)
    EXPECT_TRUE(fails_with([&] { load_npy(file_with(bytes)); }, "load_npy: '" + path().string() + "': " + cause));
  EXPECT_TRUE(fails_with([&] { load_npy(path("absent")); }, "absent': cannot open the file: No such file"));
  EXPECT_TRUE(fails_with([&] { load_npy(path("")); }, "not a regular file"));
}

TEST_F(Npy, RefusesEveryPrefixOfAFile) {
  for (size_t length = 6; length < kForeignNpy.size(); ++length)
    EXPECT_TRUE(fails_with([&] { load_npy(file_with(kForeignNpy.substr(0, length))); }, "truncated")) << length;
}

// Stands in for a full disk.
class WithFileSizeLimit {
 public:
  explicit WithFileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  ~WithFileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int);
};

TEST_F(Npy, AFailedSaveKeepsTheOldFile) {
  const fs::path target = file_with("old");
  const auto on_a_full_disk = [](const std::function<void()>& save) {
    const WithFileSizeLimit limit(1000);
    return fails_with(save, "File too large");
  };
  EXPECT_TRUE(on_a_full_disk([&] { save_npy(target, zeros({5000})); }));
  EXPECT_TRUE(on_a_full_disk([&] { save_npz(target, {{"x", zeros({5000})}}); }));
  EXPECT_TRUE(fails_with([&] { save_npy(target, zeros({1}, DType::BFloat16)); }, "NumPy has no dtype for bfloat16"));
  EXPECT_TRUE(fails_with([&] { save_npz(target, {{"x", strings({"a"})}}); }, "'x': NumPy has no dtype for utf8"));
  EXPECT_TRUE(fails_with([&] { save_npy(path("absent/file"), zeros({1})); }, "cannot create the file"));
  EXPECT_TRUE(fails_with([&] { save_npy(path(""), zeros({1})); }, "not a regular file"));
  EXPECT_EQ(contents(), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Npy, ASaveKeepsLinksAndPermissions) {
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file_with("old"), kPrivate);
  fs::create_symlink(path(), path("link"));
  save_npy(path("link"), ones({1}));
  EXPECT_TRUE(matches(load_npy(path()), row({1})));
  save_npz(path("link"), {});
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(fs::status(path()).permissions(), kPrivate);
}

}  // namespace
}  // namespace nd4j::test
