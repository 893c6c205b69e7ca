#include "core/rules/support/OpSketch.h"

#include "core/rules/support/Wording.h"

namespace tlsp {

OpSketch::OpSketch(mlir::Operation *op) : name(op->getName()), location(op->getLoc()) {
  // The stand-in for a driver's loop has the name of one, and nothing else.
  if (op->getNumRegions() != 0)
    bounds = boundsOf(op);
  if (!bounds.empty())
    return;
  constexpr std::size_t kMostTypes = 4;
  auto addShaped = [&](mlir::ValueRange values) {
    for (mlir::Value value : values.take_front(kMostTypes))
      if (llvm::isa<mlir::ShapedType>(value.getType()))
        types.push_back(value.getType());
  };
  addShaped(op->getOperands());
  if (types.empty())
    addShaped(op->getResults());
}

std::string OpSketch::state() const {
  auto number = [](std::optional<std::int64_t> value) { return value ? concat(*value) : "?"; };
  std::vector<std::string> parts;
  for (const LoopBounds &range : bounds)
    parts.push_back(concat("from ", number(range.lower), " to ", number(range.upper), " by ",
                           number(range.step)));
  for (mlir::Type type : types)
    parts.push_back(concat(type));
  return parts.empty() ? "" : (bounds.empty() ? "it is on " : "it runs ") + listOf(parts);
}

void OpSketch::linkFrom(Finding &finding, const SourceIndex &source) const {
  std::string now = state();
  if (std::optional<Span> span = source.span(location))
    relate(finding, span,
           concat("the ", name, " comes from here", now.empty() ? "" : "; at this step ", now));
  else if (!now.empty())
    relate(finding, finding.span, concat("the ", name, " has no location; at this step ", now));
}

std::string someOf(const SourceIndex &source, mlir::Value handle, llvm::ArrayRef<OpSketch> some,
                   std::size_t total) {
  if (total == 1)
    return concat("the ", some.front().name);
  OpCounts names;
  for (const OpSketch &op : some)
    names.add(op.name.getStringRef());
  return concat(some.size(), " of the ", total, " ops in ", source.name(handle), " (",
                listOf(names.sorted()), ")");
}

} // namespace tlsp
