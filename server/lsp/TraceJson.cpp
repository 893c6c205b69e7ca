#include "server/lsp/TraceJson.h"

#include "core/ide/Wording.h"
#include "core/ide/preview/RunReport.h"

namespace tlsp::lsp {
namespace {

/// Steps that lie deeper are listed beside their parents: writing JSON takes stack for each level.
constexpr std::size_t kMaxStepDepth = 50;

Json countsOf(const std::vector<NameCount> &counts) {
  Json result = Json::array();
  for (const NameCount &entry : counts)
    result.push_back({{"name", entry.name}, {"count", entry.count}});
  return result;
}

} // namespace

std::optional<StepId> stepIn(const Json &params) {
  const Json &step = lookUp(params, "step");
  if (step.is_null())
    return std::nullopt;
  if (!step.is_number_unsigned())
    throw RpcError(ErrorCode::InvalidParams, "step must be an id from transform/steps");
  return step.get<StepId>();
}

Json TraceJson::location(Span span) const {
  return convert.location(files.at(span.file), span.range, documentUri);
}

Json TraceJson::association(const Association &association) const {
  Json items = Json::array();
  for (const PayloadItem &item : association.items) {
    Json entry = {{"opName", item.opName}, {"text", item.text}, {"types", item.types}};
    if (item.id != 0)
      entry["id"] = item.id;
    if (item.source)
      entry["source"] = location(*item.source);
    if (item.madeBy != kNoStep)
      entry["madeBy"] = item.madeBy;
    items.push_back(std::move(entry));
  }
  return {{"role", nameOf(association.role)},
          {"name", association.name},
          {"kind", nameOf(association.kind)},
          {"location", location(association.at)},
          {"consumed", association.consumed},
          {"count", association.count},
          {"summary", summarise(association)},
          {"items", std::move(items)},
          {"ids", association.ids},
          {"byName", countsOf(association.byName)}};
}

Json TraceJson::runs(const Analysis &analysis) const {
  Json result = Json::array();
  for (const SectionAnalysis &section : analysis.sections) {
    if (!section.hasScript)
      continue;
    const RunSummary &run = section.run;
    Json entry = {{"range", convert.range(files.at(kMainFile), section.range)},
                  {"status", nameOf(run.status)},
                  {"steps", countSteps(section)},
                  {"milliseconds", milliseconds(run.microseconds)}};
    if (run.status != RunStatus::Applied)
      entry["reason"] = run.reason;
    if (run.entry)
      entry["entry"] = location(*run.entry);
    if (run.stoppedAt)
      entry["stoppedAt"] = location(*run.stoppedAt);
    result.push_back(std::move(entry));
  }
  return result;
}

Json TraceJson::step(const Step &step, bool withAssociations) const {
  Json result = {{"id", step.id},
                 {"opName", step.opName},
                 {"location", location(step.span)},
                 {"nameRange", convert.range(files.at(step.nameSpan.file), step.nameSpan.range)},
                 {"sequence", step.sequence},
                 {"iteration", step.iteration},
                 {"outcome", nameOf(step.outcome)},
                 {"milliseconds", milliseconds(step.microseconds)},
                 {"changedPayload", step.changedPayload},
                 {"payloadOps", step.payloadOps},
                 {"added", countsOf(step.added)},
                 {"removed", countsOf(step.removed)},
                 {"rejections", step.rejections},
                 {"holdings", Json::array()},
                 {"killed", Json::array()},
                 {"children", Json::array()}};
  if (!step.message.empty())
    result["message"] = step.message;
  if (!step.output.empty())
    result["output"] = step.output;
  if (withAssociations)
    for (const Association &held : step.associations)
      result["holdings"].push_back(association(held));
  for (const InvalidatedHandle &killed : step.invalidated)
    result["killed"].push_back(
        {{"name", killed.name}, {"direct", killed.isConsumed()}, {"reason", killed.reason()}});
  return result;
}

Json TraceJson::steps(const Analysis &analysis, bool withAssociations) const {
  struct Place {
    /// An array lives on the heap, so it stays put when its owner moves.
    Json::array_t *children;
    std::size_t depth;
  };
  Json roots = Json::array();
  std::map<StepId, Place> places;
  for (const SectionAnalysis &section : analysis.sections) {
    for (const Step &current : section.steps) {
      auto parent = places.find(current.parent);
      Place place =
          parent == places.end() ? Place{roots.get_ptr<Json::array_t *>(), 0} : parent->second;
      Json &added = place.children->emplace_back(step(current, withAssociations));
      places[current.id] =
          place.depth < kMaxStepDepth
              ? Place{added["children"].get_ptr<Json::array_t *>(), place.depth + 1}
              : place;
    }
  }
  return roots;
}

} // namespace tlsp::lsp
