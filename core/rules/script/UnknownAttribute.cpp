#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

/// The attributes that an author can write: the others hold parts of the op's own syntax.
static std::vector<std::string> attributesOf(mlir::Operation *op) {
  std::vector<std::string> names;
  for (mlir::StringAttr name : op->getName().getAttributeNames())
    if (!name.getValue().starts_with("static_") && !name.getValue().ends_with("SegmentSizes"))
      names.push_back(name.str());
  return names;
}

/// The keyword that takes the place of `name`, which was an attribute in an earlier MLIR.
static std::optional<llvm::StringRef> keywordFor(mlir::Operation *op, llvm::StringRef name) {
  std::string stored = concat("static_", name);
  if (llvm::any_of(op->getName().getAttributeNames(),
                   [&](mlir::StringAttr known) { return known == stored; }))
    return name == "tile_interchange" ? "interchange" : name;
  return std::nullopt;
}

/// One that is spelled nearly the same, or failing that, the only one that starts nearly the same.
static std::optional<std::string> nearestAttribute(llvm::StringRef name,
                                                   llvm::ArrayRef<std::string> known) {
  NearestName nearest(name, name.size() > 4 ? 2 : 1);
  std::vector<std::string> longer;
  for (const std::string &candidate : known) {
    nearest.consider(candidate);
    llvm::StringRef start = llvm::StringRef(candidate).take_front(name.size());
    if (name.size() > 5 &&
        (start.edit_distance(name) <= 1 || std::ranges::is_permutation(start, name)))
      longer.push_back(candidate);
  }
  if (nearest.best() || longer.size() != 1)
    return nearest.best();
  return longer.front();
}

static void checkAttribute(RuleContext &context, mlir::Operation *op, llvm::StringRef name) {
  std::vector<std::string> known = attributesOf(op);
  std::optional<std::string> meant = nearestAttribute(name, known);
  Span token = context.source.findToken(op, name);
  bool written = context.source.text(token) == std::string_view(name);
  Finding finding{rule::kUnknownAttribute, Severity::Warning, token,
                  concat(displayName(op), " has no attribute ", name, ", so it is ignored")};
  if (meant && written) {
    suggestName(finding, token.range, *meant);
    context.report(op, std::move(finding));
    return;
  }
  // Drivers mark sequences with attributes of their own.
  if (llvm::isa<mlir::transform::NamedSequenceOp, mlir::transform::SequenceOp>(op))
    return;
  if (name == "pack_paddings" && written && llvm::is_contained(known, "nofold_flags")) {
    finding.message += "; it is now nofold_flags";
    finding.fixes.push_back({"Change to nofold_flags", false, {{token.range, "nofold_flags"}}});
  } else if (std::optional<llvm::StringRef> keyword = keywordFor(op, name)) {
    finding.message += concat("; write `", *keyword, " [...]` after the handle");
  } else if (!known.empty()) {
    finding.message += "; it has " + listOf(known, 8);
  }
  if (context.mayBeRunOtherwise())
    finding.severity = Severity::Info;
  context.report(op, std::move(finding));
}

static void checkUnknownAttribute(RuleContext &context) {
  forEachScriptOp(context.program, [&](mlir::Operation *op) {
    if (!op->isRegistered() || llvm::isa<OpaqueOp>(op))
      return;
    for (mlir::NamedAttribute attribute : op->getDiscardableAttrs())
      if (!attribute.getName().getValue().contains('.') &&
          !llvm::is_contained(op->getName().getAttributeNames(), attribute.getName()))
        checkAttribute(context, op, attribute.getName());
  });
}

extern const Rule kUnknownAttributeRule{
    .id = rule::kUnknownAttribute,
    .severity = Severity::Warning,
    .summary = "A transform op is given an attribute that it does not define.",
    .explanation =
        "MLIR accepts any attribute on any op, so a misspelled option is silently "
        "ignored. Attributes with a dialect prefix, such as `acme.note`, are left alone.",
    .broken = TLSP_EXAMPLE(R"(
    %parent = transform.get_parent_op %mm {dedupilcate} : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %parent = transform.get_parent_op %mm {deduplicate} : (!transform.any_op) -> !transform.any_op)"),
    .checkScript = checkUnknownAttribute,
};

} // namespace tlsp
