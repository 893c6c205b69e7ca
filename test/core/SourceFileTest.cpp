#include "core/source/SourceFile.h"
#include "core/source/Spelling.h"

#include <gtest/gtest.h>

namespace tlsp {
namespace {

TEST(SourceFile, KnowsAllThreeLineEnds) {
  SourceFile file("", "a\r\nb\rc\nd");
  EXPECT_EQ(file.lineCount(), 4U);
  EXPECT_EQ(file.slice(file.lineRange(0)), "a");
  EXPECT_EQ(file.slice(file.lineRange(1)), "b");
  EXPECT_EQ(file.lineOf(7), 3U);
  EXPECT_EQ(file.lineEnding(), "\r\n");
}

TEST(SourceFile, CountsTheLineBreaksAroundARange) {
  SourceFile file("", "\na\r\n\r\rb\n\r");
  for (Offset begin = 0; begin <= file.size(); ++begin)
    for (Offset end = begin; end <= file.size(); ++end)
      EXPECT_EQ(file.countLineBreaksAround({begin, end}),
                file.lineOf(end) - (begin == 0 ? 0 : file.lineOf(begin - 1)));
}

TEST(SourceFile, CountsColumnsInEachUnit) {
  SourceFile file("", "é😀x");
  EXPECT_EQ(file.position(6, ColumnUnit::Byte).column, 6U);
  EXPECT_EQ(file.position(6, ColumnUnit::Utf16).column, 3U);
  EXPECT_EQ(file.position(6, ColumnUnit::CodePoint).column, 2U);
  EXPECT_EQ(file.offset({0, 3}, ColumnUnit::Utf16), 6U);
}

TEST(SourceFile, ClampsPositions) {
  SourceFile file("", "😀\nb");
  EXPECT_EQ(file.offset({0, 1}, ColumnUnit::Utf16), 0U);
  EXPECT_EQ(file.offset({0, 99}, ColumnUnit::Utf16), 4U);
  EXPECT_EQ(file.offset({9, 0}, ColumnUnit::Utf16), 6U);
}

TEST(SourceFile, CountsAnInvalidByteAsOneCharacter) {
  EXPECT_EQ(SourceFile("", "\xE9\xE9x").position(2, ColumnUnit::CodePoint).column, 2U);
}

TEST(NearestName, PrefersFewerEditsThenTheAlphabet) {
  NearestName nearest("tile");
  for (const char *name : {"tilde2", "tiles", "file", "unrelated"})
    nearest.consider(name);
  EXPECT_EQ(nearest.best(), "file");
  NearestName far("tile");
  far.consider("vectorize");
  EXPECT_EQ(far.best(), std::nullopt);
}

} // namespace
} // namespace tlsp
