#include "test/project/Open.h"

#include <sys/stat.h>

namespace tlsp::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string reasonOf(const ReadResult &result) { return std::get<ReadError>(result).reason; }

TEST(Files, DecodesAndEncodesBackToTheSameBytes) {
  for (const auto &[bytes, text] : std::vector<std::pair<std::string, std::string>>{
           {"", ""},
           {"a\r\nb", "a\r\nb"},
           {"// caf\xE9\n", "// caf\xE9\n"},
           {"\xEF\xBB\xBFx\xC3\xA9", "x\xC3\xA9"},
           {"\xFF\xFE"s, ""},
           {"\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE"s, "x\xC3\xA9\xF0\x9F\x98\x80"},
           {"\xFE\xFF\0x\0\xE9\xD8\x3D\xDE\x00"s, "x\xC3\xA9\xF0\x9F\x98\x80"},
           {"ML\xEFR\0\xFF\r\n"s, "ML\xEFR\0\xFF\r\n"s}}) {
    auto decoded = std::get<DecodedFile>(decodeFile("f", bytes));
    EXPECT_EQ(decoded.source.text(), text);
    EXPECT_EQ(encodeText(text, decoded.encoding), bytes);
  }
}

TEST(Files, NamesTheEncodingThatItCannotRead) {
  EXPECT_THAT(reasonOf(decodeFile("f", "\xFF\xFEx\0y"s)), HasSubstr("not valid UTF-16"));
  EXPECT_THAT(reasonOf(decodeFile("f", "\xFF\xFE\x3D\xD8x\0"s)), HasSubstr("not valid UTF-16"));
}

TEST(Files, RefusesWhatCouldBlockOrExhaustMemory) {
  ScratchFolder folder;
  std::filesystem::path pipe = folder.path() / "pipe.mlir";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::filesystem::path huge = folder.write("huge.mlir", "");
  std::filesystem::resize_file(huge, (1024U << 20U) + 1);

  EXPECT_THAT(reasonOf(readSourceFile(pipe)), HasSubstr("not a regular file"));
  EXPECT_THAT(reasonOf(readSourceFile("/dev/zero")), HasSubstr("not a regular file"));
  EXPECT_EQ(reasonOf(readSourceFile(huge)),
            "it is larger than the limit of 1024 MB (--max-file-size)");
  EXPECT_EQ(reasonOf(readSourceFile(folder.path())), "it is a folder");
  EXPECT_EQ(reasonOf(readSourceFile(folder.path() / "none")), "No such file or directory");
}

} // namespace
} // namespace tlsp::test
