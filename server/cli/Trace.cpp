#include "core/source/Spelling.h"
#include "server/cli/Commands.h"
#include "server/cli/Json.h"
#include "server/cli/Matchers.h"
#include "server/cli/Session.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <unordered_map>

namespace tlsp::cli {
namespace {

constexpr std::array kOutcomeWords{"", "failed silenceably", "failed", "stopped", "aborted"};

/// A deep recursion would otherwise print mostly blanks.
constexpr std::size_t kMaxIndentLevels = 20;
constexpr std::size_t kMaxListed = 6;

std::string listOf(std::vector<std::string> items, std::size_t total) {
  items.resize(std::min(items.size(), kMaxListed));
  return llvm::join(items, ", ") + (total > items.size() ? ", ..." : "");
}

std::string listOf(const std::vector<NameCount> &counts) {
  std::vector<std::string> items;
  items.reserve(counts.size());
  for (const NameCount &entry : counts)
    items.push_back((entry.count > 1 ? std::to_string(entry.count) + " " : "") + entry.name);
  return listOf(std::move(items), counts.size());
}

std::string contentsOf(const Association &association) {
  if (association.count == 0)
    return "nothing";
  std::string text = countOf(association.count, nameOf(association.kind)) + ": ";
  if (association.kind == HandleKind::Op && association.byName.empty())
    return countOf(association.count, "op");
  if (association.kind == HandleKind::Op)
    return text + (association.byName.size() == 1 ? association.byName.front().name
                                                  : listOf(association.byName));
  std::vector<std::string> items;
  items.reserve(association.items.size());
  for (const PayloadItem &item : association.items)
    items.push_back(item.text);
  return text + listOf(std::move(items), association.count);
}

class TraceWriter {
public:
  TraceWriter(const Project &project, const Console &out) : project(project), out(out) {}

  void writeText(const Analysis &analysis) const {
    for (const SectionAnalysis &section : analysis.sections) {
      if (!section.hasScript && analysis.sections.size() > 1)
        continue;
      std::string text;
      std::unordered_map<StepId, Parent> parents;
      // The open steps, each with what its block yields, which follows the step's children.
      std::vector<std::pair<StepId, std::string>> yields;
      auto closeStepsBelow = [&](StepId id) {
        for (; !yields.empty() && yields.back().first != id; yields.pop_back())
          text += yields.back().second;
      };
      for (const Step &step : section.steps) {
        closeStepsBelow(step.parent);
        Parent &parent = parents[step.parent];
        std::string indent(2 * std::min(parent.childDepth, kMaxIndentLevels), ' ');
        if (parent.step && std::exchange(parent.iteration, step.iteration) != step.iteration)
          text += blockHeading(step, *parent.step, indent);
        text += stepText(step, indent);
        parents[step.id] = {&step, parent.childDepth + 1, std::nullopt};
        yields.emplace_back(step.id, blockEdge(step, Association::Role::Yielded, indent));
      }
      closeStepsBelow(kNoStep);
      out.write(text + summaryOf(section));
    }
  }

  void writeJson(const Analysis &analysis) const {
    Json runs = Json::array();
    for (const SectionAnalysis &section : analysis.sections) {
      Json steps = Json::array();
      for (const Step &step : section.steps)
        steps.push_back(stepJson(step));
      runs.push_back({{"range", rangeJson(placeOf(project, {kMainFile, section.range}))},
                      {"status", nameOf(section.run.status)},
                      {"reason", section.run.reason},
                      {"milliseconds", milliseconds(section.run.microseconds)},
                      {"steps", std::move(steps)}});
    }
    out.write(
        dump({{"version", 1}, {"path", project.inputs.main().path()}, {"runs", std::move(runs)}}));
  }

private:
  struct Parent {
    const Step *step = nullptr;
    std::size_t childDepth = 0;
    /// That of its latest child.
    std::optional<std::uint32_t> iteration;
  };

  std::string blockHeading(const Step &first, const Step &parent, const std::string &indent) const {
    std::string heading;
    if (parent.parent != kNoStep && first.sequence != parent.sequence)
      heading = "-- @" + first.sequence;
    else if (first.iteration > 0)
      heading = "-- round " + std::to_string(first.iteration + 1);
    return heading.empty() ? "" : indent + out.styled(Style::Dim, heading) + "\n";
  }

  /// The arguments or yielded values of the block that the step starts or ends.
  std::string blockEdge(const Step &step, Association::Role role, const std::string &indent) const {
    std::string text;
    for (const Association &association : step.associations)
      if (association.role == role)
        text += indent +
                out.styled(Style::Cyan, role == Association::Role::Argument ? "given " : "yield ") +
                printable(association.name + " = " + contentsOf(association)) + "\n";
    return text;
  }

  std::string stepText(const Step &step, const std::string &indent) const {
    std::string where = describeLine(project, step.nameSpan);
    std::string name = shortOpName(step.opName);
    if (step.opName == "transform.named_sequence" && !step.sequence.empty())
      name = "@" + step.sequence;
    std::string text =
        blockEdge(step, Association::Role::Argument, indent) + indent +
        out.styled(Style::Bold, name) +
        out.styled(
            Style::Dim,
            llvm::formatv("  {0}, {1:f2} ms", where, milliseconds(step.microseconds)).str()) +
        "\n";
    auto addDetail = [&](Style style, std::string_view label, llvm::StringRef detail) {
      for (llvm::StringRef line : llvm::split(detail.rtrim(), '\n'))
        text += indent + "  | " + out.styled(style, label) + " " + printable(line) + "\n";
    };

    for (const Association &association : step.associations) {
      std::string detail = association.name + " = " + contentsOf(association);
      if (association.role == Association::Role::Result)
        addDetail(Style::Cyan, "makes   ", detail);
      else if (association.role == Association::Role::Operand && association.consumed)
        addDetail(Style::Yellow, "consumes", detail);
      else if (association.role == Association::Role::Operand)
        addDetail(Style::Cyan, "reads   ", detail);
    }
    for (const InvalidatedHandle &killed : step.invalidated)
      addDetail(Style::Yellow, "kills   ",
                killed.name + (killed.isConsumed() ? "" : ": " + killed.reason()));
    if (!step.added.empty())
      addDetail(Style::Green, "adds    ", listOf(step.added));
    if (!step.removed.empty())
      addDetail(Style::Red, "removes ", listOf(step.removed));
    if (step.changedNothing)
      addDetail(Style::Dim, "changes ", "nothing");
    if (step.rejections > 0)
      addDetail(Style::Dim, "rejects ", countOf(step.rejections, "candidate"));
    if (!step.output.empty())
      addDetail(Style::Dim, "prints  ", step.output);
    if (step.outcome != StepOutcome::Success)
      addDetail(Style::Red,
                std::string(kOutcomeWords.at(static_cast<std::size_t>(step.outcome))) +
                    (step.message.empty() ? "" : ":"),
                step.message);
    return text;
  }

  std::string summaryOf(const SectionAnalysis &section) const {
    const RunSummary &run = section.run;
    std::string steps = countOf(section.steps.size(), "step");
    if (run.status == RunStatus::Applied)
      return out.styled(Style::Green, "Applied") +
             llvm::formatv(": {0} in {1:f2} ms.\n", steps, milliseconds(run.microseconds)).str();
    std::string verdict = run.status == RunStatus::Failed ? "Failed" : "Stopped";
    return out.styled(run.status == RunStatus::Failed ? Style::Red : Style::Yellow,
                      section.steps.empty() ? "Not run" : verdict + " after " + steps) +
           ": " + printable(run.reason) + "\n";
  }

  static Json countsJson(const std::vector<NameCount> &counts) {
    Json list = Json::array();
    for (const NameCount &entry : counts)
      list.push_back({{"name", entry.name}, {"count", entry.count}});
    return list;
  }

  Json associationJson(const Association &association) const {
    Json items = Json::array();
    for (const PayloadItem &item : association.items)
      items.push_back({{"id", item.id},
                       {"opName", item.opName},
                       {"text", item.text},
                       {"types", item.types},
                       {"source", item.source ? locationJson(project, *item.source) : Json()},
                       {"madeBy", item.madeBy == kNoStep ? Json() : Json(item.madeBy)}});
    return {{"name", association.name},         {"role", nameOf(association.role)},
            {"kind", nameOf(association.kind)}, {"consumed", association.consumed},
            {"count", association.count},       {"byName", countsJson(association.byName)},
            {"items", std::move(items)}};
  }

  Json stepJson(const Step &step) const {
    Json associations = Json::array();
    for (const Association &association : step.associations)
      associations.push_back(associationJson(association));
    Json killed = Json::array();
    for (const InvalidatedHandle &handle : step.invalidated)
      killed.push_back(
          {{"name", handle.name}, {"direct", handle.isConsumed()}, {"reason", handle.reason()}});
    return {{"id", step.id},
            {"parent", step.parent == kNoStep ? Json() : Json(step.parent)},
            {"opName", step.opName},
            {"location", locationJson(project, step.span)},
            {"sequence", step.sequence},
            {"iteration", step.iteration},
            {"outcome", nameOf(step.outcome)},
            {"message", step.message},
            {"milliseconds", milliseconds(step.microseconds)},
            {"holdings", std::move(associations)},
            {"killed", std::move(killed)},
            {"added", countsJson(step.added)},
            {"removed", countsJson(step.removed)},
            {"changedPayload", step.changedPayload},
            {"rejections", step.rejections},
            {"output", step.output}};
  }

  const Project &project;
  const Console &out;
};

} // namespace

ExitStatus runTrace(const Options &options) {
  Session session(options);
  std::shared_ptr<const Project> project = session.openToRun();
  Analysis analysis = session.analyse(project, {});
  TraceWriter writer(*project, session.out);
  if (options.matchers)
    printMatchers(session, project, analysis);
  else if (options.format == Format::Json)
    writer.writeJson(analysis);
  else
    writer.writeText(analysis);
  return session.printProblems(*project, analysis) ? kInputErrors : kClean;
}

} // namespace tlsp::cli
