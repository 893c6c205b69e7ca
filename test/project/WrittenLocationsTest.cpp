#include "core/project/WrittenLocations.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

/// The places at the last mention of `marked`, as "at NAME PATH:1:2-3:4".
std::vector<std::string> placesIn(const std::string &text, const std::string &marked = "x.op") {
  Outline outline(SourceFile("test.mlir", text));
  WrittenLocations locations(outline);
  auto spell = [](LineColumn at) {
    return std::to_string(at.line) + ":" + std::to_string(at.column);
  };
  std::vector<std::string> spelled;
  for (const WrittenPlace &place : locations.at(text.rfind(marked)))
    spelled.push_back((place.isCaller ? "at " : "") + (place.name.empty() ? "" : place.name + " ") +
                      place.path + ":" + spell(place.start) +
                      (place.end == place.start ? "" : "-" + spell(place.end)));
  return spelled;
}

std::vector<std::string> placesOf(const std::string &location, const std::string &aliases = "") {
  return placesIn("x.op loc(" + location + ")\n" + aliases);
}

TEST(WrittenLocations, ReadEachFormOfAPlace) {
  EXPECT_THAT(placesOf(R"("s.py":31:4)"), ElementsAre("s.py:31:4"));
  EXPECT_THAT(placesOf(R"("s.py":31)"), ElementsAre("s.py:31:0"));
  EXPECT_THAT(placesOf(R"("s.py" : 0x10 : 010)"), ElementsAre("s.py:16:10"));
  EXPECT_THAT(placesOf(R"("s.py":31:4 to :9)"), ElementsAre("s.py:31:4-31:9"));
  EXPECT_THAT(placesOf(R"("s.py":31:4 to 33:1)"), ElementsAre("s.py:31:4-33:1"));
  EXPECT_THAT(placesOf(R"("s.py":31:4 to 2:1)"), ElementsAre("s.py:31:4"));
  EXPECT_THAT(placesOf(R"("\C3\A9 \22\"\\.py":1:1)"), ElementsAre("é \"\"\\.py:1:1"));
}

TEST(WrittenLocations, LeaveOutWhatIsNoPlace) {
  for (const char *location :
       {"unknown", R"("name")", R"("name"(unknown))", "#undefined", "", "fused[]", R"("s.py":0:0)",
        R"("s.py":99999999999:1)", R"("":1:1)", R"("-":1:1)", R"("<stdin>":1:1)",
        R"("within split at a.mlir:1 offset ":1:1)", R"("a\0Ab":1:1)", R"("a\00":1:1)",
        R"("::error::":1:1)", R"("s.py":)", "callsite(", "fused<"})
    EXPECT_THAT(placesOf(location), IsEmpty()) << location;
  EXPECT_THAT(placesOf('"' + std::string(5000, 'a') + "\":1:1"), IsEmpty());
}

TEST(WrittenLocations, FollowAPythonTraceback) {
  EXPECT_THAT(placesOf("#loc7", R"(
#loc1 = loc("lib.py":3:4 to :9)
#loc2 = loc("s.py":8:0)
#loc3 = loc("tile"(#loc1))
#loc4 = loc("build"(#loc2))
#loc5 = loc("<module>"("s.py":20:0))
#loc6 = loc(callsite(#loc4 at #loc5))
#loc7 = loc(callsite(#loc3 at #loc6)))"),
              ElementsAre("tile lib.py:3:4-3:9", "at build s.py:8:0", "at <module> s.py:20:0"));
  EXPECT_THAT(placesOf(R"(callsite(callsite(unknown at "a.py":1:1) at "b.py":2:2))"),
              ElementsAre("at a.py:1:1", "at b.py:2:2"));
}

TEST(WrittenLocations, TakeThePartsOfAFusionButNotItsMetadata) {
  EXPECT_THAT(
      placesOf(R"(fused<{m = loc("m.py":1:1), t = tuple<i32>}>[unknown, "a.py":1:2, "n", fused[],
                                                              fused<#a>["b.py":3:4], "a.py":1:2])",
               R"(#a = loc("m.py":2:2))"),
      ElementsAre("a.py:1:2", "b.py:3:4"));
}

TEST(WrittenLocations, BelongToOneOpOrArgument) {
  const std::string text = R"(
func.func @f(%a: i32 {k = loc("k.py":1:1)} loc("a.py":1:1), %b: i32) {
  %r = "x.generic"(%a) ({
  ^bb0(%c: i32 loc("c.py":1:1), %d: i32):
    x.inner %c : i32 loc("inner.py":1:1)
    x.bare {k = loc("k.py":1:1)}
  }) : (i32) -> (i32) loc("generic.py":1:1)
} loc("f.py":1:1)
func.func private @g(i32 loc("e.py":1:1)))";
  for (auto [marked, path] : {std::pair{"@f", "f.py"},
                              {"%a: ", "a.py"},
                              {"%b", "f.py"},
                              {"%r", "generic.py"},
                              {"%a)", "generic.py"},
                              {"%c: ", "c.py"},
                              {"%d", "generic.py"},
                              {"%c :", "inner.py"}})
    EXPECT_THAT(placesIn(text, marked), ElementsAre(path + std::string(":1:1"))) << marked;
  EXPECT_THAT(placesIn(text, "x.bare"), IsEmpty());
  EXPECT_THAT(placesIn(text, "@g"), IsEmpty());
}

TEST(WrittenLocations, UseTheAliasesOfTheirSection) {
  EXPECT_THAT(placesIn(R"(x.op loc(#l)
#l = loc("first.py":1:1)
// -----
x.op loc(#l)
#l = loc("second.py":1:1))"),
              ElementsAre("second.py:1:1"));
}

TEST(WrittenLocations, EndOnCyclesAndOnHugeLocations) {
  EXPECT_THAT(placesOf("#a", "#a = loc(#b)\n#b = loc(fused[#a, #b, \"s.py\":1:1])"),
              ElementsAre("s.py:1:1"));
  std::string doubling = "#l0 = loc(\"s.py\":1:1)\n";
  std::string deep;
  std::string wide = "fused[unknown";
  for (int count = 1; count <= 20000; ++count) {
    std::string last = "#l" + std::to_string(count - 1);
    doubling += "#l" + std::to_string(count) + " = loc(fused[" + last + ", " + last + "])\n";
    deep += "callsite(";
    wide += ", \"s.py\":" + std::to_string(count);
  }
  EXPECT_THAT(placesOf("#l100", doubling), ElementsAre("s.py:1:1"));
  EXPECT_THAT(placesOf("#l20000", doubling), IsEmpty());
  EXPECT_THAT(placesOf(deep), IsEmpty());
  EXPECT_THAT(placesOf(wide + "]"), SizeIs(10));
}

TEST(WrittenLocations, AreNotSuspectedInAnAllocation) {
  EXPECT_FALSE(mayHoldLocations(SourceFile("", "%m = memref.alloc() : memref<f32> // local")));
  EXPECT_TRUE(mayHoldLocations(SourceFile("", "%m = memref.alloc() : memref<f32>loc (#l)")));
}

} // namespace
} // namespace tlsp::test
