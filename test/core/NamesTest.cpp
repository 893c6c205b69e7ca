#include "core/syntax/Names.h"

#include <gmock/gmock.h>

namespace tlsp {
namespace {

using testing::ElementsAre;

/// Each use as "%a 3>1": its line and that of its definition, or `?`.
std::vector<std::string> uses(const std::string &text) {
  Outline outline(SourceFile("a.mlir", text));
  Names names(outline);
  auto line = [&](TokenId id) {
    return std::to_string(outline.file.lineOf(outline.tokens[id].range.begin) + 1);
  };
  std::vector<std::string> found;
  for (TokenId id = 0; id < outline.tokens.size(); ++id)
    if (auto mention = names.mention(id);
        mention && mention->token == id && !mention->isDefinition())
      found.push_back(std::string(outline.text(outline.tokens[id])) + " " + line(id) + ">" +
                      (mention->definition ? line(mention->definition->token) : "?"));
  return found;
}

std::vector<std::string> visible(const std::string &text, NameKind kind) {
  Outline outline(SourceFile("a.mlir", text));
  Names names(outline);
  std::vector<std::string> found;
  for (const Definition *definition : names.visibleAt(text.find("// here"), kind))
    found.emplace_back(names.bareName(definition->token));
  return found;
}

TEST(Names, KeepsFunctionsApart) {
  EXPECT_THAT(uses("func.func @f(%a: i32) {\n  x.use %a, %b\n}\n"
                   "func.func @g(%a: i32, %b: i32) {\n  x.use %a\n}"),
              ElementsAre("%a 2>1", "%b 2>?", "%a 5>4"));
}

TEST(Names, ReadsResultGroups) {
  Outline outline(SourceFile("a.mlir", "%a, %g:2, %z = x.op\nx.use %g#1, %z"));
  Names names(outline);
  Mention group = names.mentionAt(outline.file.text().find("#1") + 1).value();
  EXPECT_EQ(group.indexInGroup, 1U);
  EXPECT_EQ(group.definition->count, 2U);
  EXPECT_EQ(group.definition->position, 1U);
  EXPECT_EQ(names.mentionAt(outline.file.size()).value().definition->position, 3U);
}

TEST(Names, DefinesResultsAfterTheirRegions) {
  EXPECT_THAT(uses("%0 = x.op {\n  %0 = x.inner\n  x.use %0\n}\nx.use %0"),
              ElementsAre("%0 3>2", "%0 5>1"));
}

TEST(Names, FindsArgumentsInCustomSyntax) {
  EXPECT_THAT(uses("%n = x.op\nscf.for %i = %n to %n iter_args(%s = %n) {\n  x.use %i, %s\n}"),
              ElementsAre("%n 2>1", "%n 2>1", "%n 2>1", "%i 3>2", "%s 3>2"));
  EXPECT_THAT(uses("scf.forall (%i, %j) in (2, 2) {\n  x.use %j\n}\nx.use %i"),
              ElementsAre("%j 2>1", "%i 4>?"));
  EXPECT_THAT(uses("%t = x.op\nlinalg.reduce outs(%t : T) dimensions = [1]\n"
                   "  (%a: f32, %b: f32) {\n  x.use %a\n}"),
              ElementsAre("%t 2>1", "%a 4>3"));
  EXPECT_THAT(uses("my.loop over %i {\n  x.use %i\n}"), ElementsAre("%i 2>1"));
}

TEST(Names, FollowsForwardReferences) {
  EXPECT_THAT(uses("func.func @f() {\n  cf.br ^b\n^a:\n  x.use %v loc(#l)\n^b(%v: i32):\n"
                   "  cf.br ^a\n}\n#l = loc(unknown)"),
              ElementsAre("^b 2>5", "%v 4>5", "#l 4>8", "^a 6>3"));
}

TEST(Names, ResolvesSymbols) {
  EXPECT_THAT(uses("func.func @f() {\n  func.call @\"g\"()\n  gpu.launch_func @m::@f\n"
                   "  func.call @h()\n}\nfunc.func private @g()\n"
                   "gpu.module @m {\n  gpu.func @f() {\n  }\n}\n"
                   "\"func.func\"() <{sym_name = \"h\"}> ({}) : () -> ()"),
              ElementsAre("@\"g\" 2>6", "@m 3>7", "@f 3>8", "@h 4>11"));
}

TEST(Names, KeepsSectionsApart) {
  EXPECT_THAT(uses("!t = i32\nfunc.func private @f(!t)\n// -----\nfunc.call @f() : (!t) -> ()"),
              ElementsAre("!t 2>1", "@f 4>?"));
}

TEST(Names, ListsWhatIsVisibleNearestFirst) {
  std::string text =
      "%top = x.op\nfunc.func @f(%a: i32) {\n  %b = x.op {\n    %gone = x.op\n  }\n"
      "  %c = scf.for %i = %a {\n    %d = x.op\n    // here\n    %late = x.op\n  }\n}";
  EXPECT_THAT(visible(text, NameKind::Value), ElementsAre("d", "i", "b", "a"));
  EXPECT_THAT(visible(text, NameKind::Symbol), ElementsAre("f"));
}

TEST(Names, SurvivesDeepNesting) {
  std::string text = "%a = x.op\n";
  for (int level = 0; level < 50000; ++level)
    text += "x.op %a {\n";
  Outline outline(SourceFile("a.mlir", text));
  EXPECT_EQ(Names(outline).definitions().at(0).uses.size(), 50000U);
}

} // namespace
} // namespace tlsp
