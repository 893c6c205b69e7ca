#include "core/ir/MlirWording.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

namespace {

/// How many loops the statement's sizes make, if it is an op whose results depend on that.
std::optional<unsigned> loopsMadeBy(llvm::StringRef opName, const StatementText &text) {
  bool forall = opName == "transform.structured.tile_using_forall";
  if (!forall && opName != "transform.structured.tile_using_for" &&
      opName != "transform.structured.fuse")
    return std::nullopt;
  if (forall || text.find("use_forall") < text.size())
    return 1;
  std::optional<StatementText::List> sizes = text.listAfter("tile_sizes");
  if (!sizes)
    return std::nullopt;
  return llvm::count_if(sizes->items, [&](Range size) { return text.slice(size) != "0"; });
}

/// The result names for `wanted` results, keeping the author's where it can.
std::string resizedNames(const SourceFile &file, const StatementText &text, unsigned wanted) {
  std::vector<StatementText::ResultGroup> groups;
  unsigned count = 0;
  for (StatementText::ResultGroup group : text.results()) {
    group.count = std::min(group.count, wanted - count);
    count += group.count;
    if (group.count != 0)
      groups.push_back(std::move(group));
  }
  if (count < wanted && groups.back().count > 1)
    groups.back().count += wanted - count;
  else if (count < wanted)
    groups.push_back(
        {freshValueName(file, wanted - count > 1 ? "%loops" : "%loop"), wanted - count, {}});
  std::vector<std::string> names;
  names.reserve(groups.size());
  for (const StatementText::ResultGroup &group : groups)
    names.push_back(group.count > 1 ? concat(group.name, ":", group.count) : group.name);
  return llvm::join(names, ", ");
}

Fix resize(const SourceFile &file, const StatementText &text, const StatementText::List &types,
           unsigned wanted) {
  Fix fix{"Declare " + countOf(wanted, "result"), false, {}};
  if (!text.results().empty() && text.resultCount() != wanted)
    fix.edits.push_back({{text.results().front().range.begin, text.results().back().range.end},
                         resizedNames(file, text, wanted)});
  if (types.items.size() != wanted) {
    std::vector<std::string> written;
    written.reserve(types.items.size());
    for (Range type : types.items)
      written.push_back(text.slice(type));
    // The first type is that of the tiled op, which need not suit a loop.
    written.resize(wanted, written.size() > 1 ? written.back() : "!transform.any_op");
    fix.edits.push_back({types.range, concat("(", llvm::join(written, ", "), ")")});
  }
  return fix;
}

bool dropsUsedResult(mlir::Operation *op, unsigned wanted) {
  return op && op->getNumResults() > wanted && !op->getResults().drop_front(wanted).use_empty();
}

bool explainResultCount(RuleContext &context, const LoadProblem &problem) {
  bool rejected =
      problem.kind == LoadProblem::Kind::Invalid || problem.kind == LoadProblem::Kind::Syntax;
  if (!rejected || !wording::saysAny(problem.message, wording::kResult))
    return false;
  StatementText text(context.source, problem);
  std::optional<unsigned> loops = loopsMadeBy(problem.opName, text);
  std::optional<StatementText::List> types = text.resultTypes();
  if (!loops || !types)
    return false;
  unsigned wanted = *loops + 1;
  bool namesFit = text.results().empty() || text.resultCount() == wanted;
  if (namesFit && types->items.size() == wanted)
    return false;

  Finding finding = findingOf(rule::kResultCount, Severity::Error, problem);
  finding.span = text.span(text.name());
  finding.message =
      concat(shortOpName(problem.opName), " returns ", countOf(wanted, "result"),
             " here, the tiled op and ", *loops == 0 ? "no loop" : countOf(*loops, "loop"),
             *loops == 0 ? " (a size of 0 makes none)" : "", ", but the statement has ",
             namesFit ? countOf(types->items.size(), "result type")
                      : countOf(text.resultCount(), "result"));
  if (!dropsUsedResult(problem.op, wanted))
    finding.fixes.push_back(resize(context.source.file(problem.span.file), text, *types, wanted));
  context.report(problem.op, std::move(finding));
  return true;
}

} // namespace

extern const Rule kResultCountRule{
    .id = rule::kResultCount,
    .summary = "A tiling op declares more or fewer results than its sizes make.",
    .explanation = "`tile_using_for` and `fuse` return the tiled op, then one loop for each size "
                   "that is not 0. `tile_using_forall` returns the tiled op and one loop. The fix "
                   "rewrites the result names and types.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [8, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .explainProblem = explainResultCount,
};

} // namespace tlsp
