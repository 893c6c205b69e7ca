#include "core/syntax/Outline.h"

#include <gtest/gtest.h>

namespace tlsp {
namespace {

/// The names of the statements, with regions in braces; `{...!` lacks its closing brace.
std::string shape(const Outline &outline, const std::vector<StatementId> &ids) {
  std::string text;
  for (StatementId id : ids) {
    const Statement &statement = outline.statements[id];
    text += (text.empty() ? "" : " ") +
            std::string(statement.nameToken == kNoId ? "?" : outline.name(statement));
    for (RegionId region : statement.regions)
      text += "{" + shape(outline, outline.regions[region].statements) +
              (outline.regions[region].closed ? "}" : "!");
  }
  return text;
}

std::string shape(std::string text) {
  Outline outline(SourceFile("", std::move(text)));
  std::string all;
  for (const Section &section : outline.sections)
    all += (&section == outline.sections.data() ? "" : " | ") + shape(outline, section.statements);
  return all;
}

TEST(Outline, FollowsStatementsOverLines) {
  EXPECT_EQ(shape("%a,\n%b:2 =\n  transform.x %h\n  sizes [1]\n  : (!t) -> !t\ntransform.y"),
            "transform.x transform.y");
  EXPECT_EQ(shape("%r = linalg.matmul\nins(%a : f32)\nouts(%b : f32)\nreturn %r"),
            "linalg.matmul return");
}

TEST(Outline, FindsSeveralStatementsOnALine) {
  EXPECT_EQ(shape("transform.foreach %h : !t { ^bb0(%e: !t): transform.x %e {n = 2} : !t "
                  "%a = transform.y : !t }"),
            "transform.foreach{^bb0 transform.x transform.y}");
}

TEST(Outline, TellsAttributesFromRegions) {
  EXPECT_EQ(
      shape("module attributes {transform.with_named_sequence} {\n"
            "  transform.named_sequence @s(%a: !t {transform.readonly}) { transform.yield }\n}"),
      "module{transform.named_sequence{transform.yield}}");
  EXPECT_EQ(shape("transform.x %h {\n  padding = [1],\n  unit\n} : !t"), "transform.x");
  EXPECT_EQ(shape("\"a.b\"() <{x = 1}> ({\n  \"a.c\"() : () -> ()\n}, {\n}) : () -> ()"),
            "a.b{a.c}{}");
  EXPECT_EQ(shape("scf.for %i = %a to %b step %c {\n  scf.yield\n}"), "scf.for{scf.yield}");
}

TEST(Outline, SplitsAtRulersOutsideBrackets) {
  EXPECT_EQ(shape("a.a\n// -----\nmodule {\n// -----\n  b.b %x\n}\n// ----- // empty\n"),
            "a.a | module{b.b} | ");
  EXPECT_EQ(shape("a.a\n// ------\nb.b"), "a.a b.b");
  EXPECT_EQ(shape("a.a // -----\n// ----- title\nb.b"), "a.a b.b");
}

TEST(Outline, EndsAnUnclosedBracketAtTheNextStatement) {
  EXPECT_EQ(shape("module {\n  %a = transform.x ops{[\"lin\n  transform.y %a : (!t\n}"),
            "module{transform.x transform.y}");
}

TEST(Outline, BlamesTheRegionThatIndentationSaysIsOpen) {
  EXPECT_EQ(
      shape("module {\n  transform.named_sequence @a() {\n    transform.apply_patterns to %f {\n"
            "    transform.yield\n  }\n  transform.named_sequence @b() {\n  }\n}\n// -----\nc.c"),
      "module{transform.named_sequence{transform.apply_patterns{! transform.yield} "
      "transform.named_sequence{}} | c.c");
}

TEST(Outline, BlamesTheBraceThatIndentationSaysIsExtra) {
  EXPECT_EQ(
      shape("module {\n  transform.named_sequence @a() {\n    }\n    transform.yield\n  }\n}"),
      "module{transform.named_sequence{? transform.yield}}");
}

TEST(Outline, KeepsAHalfTypedLineApart) {
  EXPECT_EQ(shape("transform.x %a : !t\ntra\ntransform.yield"), "transform.x tra transform.yield");
  EXPECT_EQ(shape("transform.x %a : !t\n%b =\ntransform.yield"), "transform.x ? transform.yield");
}

TEST(Outline, CountsTypesToTellWhoseResultsAreOnTheLineAbove) {
  EXPECT_EQ(shape("%a,\n%b = transform.x : () -> (!t, !t)"), "transform.x");
  EXPECT_EQ(shape("%a,\n%b = transform.x : () -> !t"), "? transform.x");
}

TEST(Outline, SurvivesDeepNesting) {
  std::string text;
  for (int level = 0; level < 50000; ++level)
    text += "module {";
  EXPECT_EQ(Outline(SourceFile("", text)).depth, 50000U);
}

} // namespace
} // namespace tlsp
