#include "io/files.h"

namespace nd4j::test {
namespace {

using Npz = FileTest;

uint32_t crc32(const std::string& bytes) {
  uint32_t crc = UINT32_MAX;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xEDB88320);
  }
  return ~crc;
}

constexpr int kStored = 0;
constexpr int kDeflated = 8;

struct Member {
  std::string bytes = kForeignNpy;
  int method = kStored;
  uint64_t claimed_size = bytes.size();
  uint32_t crc = crc32(bytes);
};

// An archive of one member, "m.npy". Deflating uses one literal block.
std::string zip(const Member& member) {
  std::string packed = member.bytes;
  if (member.method == kDeflated)
    packed = "\1" + little_endian(packed.size(), 2) + little_endian(~packed.size(), 2) + packed;
  const std::string facts = little_endian(20, 4) + little_endian(member.method, 2) + little_endian(0x210000, 4) +
                            little_endian(member.crc, 4) + little_endian(packed.size(), 4) +
                            little_endian(member.claimed_size, 4) + little_endian(5, 4);
  const std::string local = "PK\3\4" + facts + "m.npy" + packed;
  const std::string directory = "PK\1\2" + little_endian(20, 2) + facts + std::string(14, 0) + "m.npy";
  return local + directory + "PK\5\6" + little_endian(0, 4) + little_endian(1, 2) + little_endian(1, 2) +
         little_endian(directory.size(), 4) + little_endian(local.size(), 4) + little_endian(0, 2);
}

TEST_F(Npz, ReadsStoredAndDeflatedMembers) {
  for (const int method : {kStored, kDeflated})
    EXPECT_TRUE(matches(load_npz(file_with(zip({.method = method}))).at("m"), kForeignValues));
}

TEST_F(Npz, RoundTrips) {
  const NamedArrays arrays{
      {"layer/größe", arange(6).reshape({2, 3}).T()}, {"none", zeros({0, 2})}, {"zeros", zeros({100'000})}};
  for (const Compression compression : {Compression::Stored, Compression::Deflated}) {
    save_npz(path(), arrays, compression);
    EXPECT_EQ(contents().size() < 2000, compression == Compression::Deflated);
    const NamedArrays loaded = load_npz(path());
    ASSERT_EQ(loaded.size(), arrays.size());
    for (const auto& [name, array] : arrays) EXPECT_TRUE(array_equal(loaded.at(name), array)) << name;
  }
  save_npz(path(), {});
  EXPECT_TRUE(load_npz(path()).empty());
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Npz, LimitsWhatAnArchiveUnpacksTo) {
  save_npz(path(), {{"a", zeros({1000})}, {"b", zeros({1000})}}, Compression::Deflated);
  constexpr uint64_t kTotal = 2 * (128 + 4000);
  EXPECT_EQ(load_npz(path(), kTotal).size(), 2);
  EXPECT_TRUE(fails_with([&] { load_npz(path(), kTotal - 1); }, "unpacks to more than the limit of 8255 bytes"));
  const std::string padded =
      zip({.bytes = std::string(2'000'000, 0), .method = kDeflated, .claimed_size = 2'000'000'000, .crc = 0});
  EXPECT_TRUE(fails_with([&] { load_npz(file_with(padded)); }, "limit of 1073741824 bytes"));
}

TEST_F(Npz, NamesTheFileTheMemberAndTheCause) {
  const std::string longer = npy("'|u1'", "False", "(100,)", "short");
  const std::pair<std::string, std::string> cases[] = {
      {kForeignNpy, "not a .npz file"},
      {zip({}).substr(0, 100), "truncated"},
      {zip({.bytes = "just some text"}), "'m.npy': not a .npy file"},
      {zip({.bytes = longer}), "'m.npy': truncated"},
      {zip({.bytes = longer, .method = kDeflated, .claimed_size = longer.size() + 95}), "'m.npy': "},
      {zip({.crc = 1}), "'m.npy': damaged"},
      {zip({.bytes = kForeignNpy + "more", .crc = 1}), "'m.npy': damaged"},
      {zip({.claimed_size = 1000}), "'m.npy' claims 1000 bytes, which the archive cannot hold"},
      {zip({.method = kDeflated, .claimed_size = 1'000'000}), "'m.npy' claims 1000000 bytes"},
      {zip({.method = 12}), "compression method 12"},
  };
  for (const auto& [bytes, cause] : cases) {
    const auto load = [&] { load_npz(file_with(bytes)); };
    EXPECT_TRUE(fails_with(load, "load_npz: '" + path().string() + "': "));
    EXPECT_TRUE(fails_with(load, cause));
  }
  EXPECT_TRUE(fails_with([&] { load_npz(path("absent")); }, "No such file"));
}

}  // namespace
}  // namespace nd4j::test
