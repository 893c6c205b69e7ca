#include "core/catalog/Snippet.h"
#include "core/ide/OpLookup.h"
#include "core/ide/completion/CompletionSite.h"
#include "core/ide/completion/PayloadOps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <set>

namespace tlsp {
namespace {

using Kind = Completion::Kind;
using llvm::StringRef;

StringRef dialectOf(StringRef name) { return name.split('.').first; }

Markup documentationOf(const OpInfo &op) {
  Markup out;
  if (std::string syntax = syntaxOf(op).text; !syntax.empty())
    out.codeBlock(syntax);
  if (!op.description.empty())
    out.markdown(op.description);
  return out;
}

/// The ops that the region at the cursor takes.
OpRole roleAt(const CompletionSite &site) {
  if (site.cursor.region == kNoId)
    return OpRole::Payload;
  const Outline &outline = site.outline();
  const Region &region = outline.regions[site.cursor.region];
  std::string_view owner = outline.name(outline.statements[region.owner]);
  if (site.lexed.text(region.firstToken - 1) == "type_converter")
    return OpRole::TypeConverter;
  return owner.starts_with("transform.") ? knownOp(owner).holds : OpRole::Payload;
}

/// Whether a whole statement can go here: nothing but a comment or a brace follows on the line.
bool endsLine(const CompletionSite &site) {
  const SourceFile &file = site.view.source();
  Offset from = site.cursor.word.end;
  StringRef rest = StringRef(file.slice({from, file.lineRange(file.lineOf(from)).end})).trim();
  return rest.empty() || rest.starts_with("//") || rest.starts_with("}");
}

/// Fills snippets in with the handles that fit best, and with names that are free.
class SnippetFiller {
public:
  explicit SnippetFiller(const CompletionSite &site) : site(site), handles(liveHandles(site)) {
    for (const Definition &value : site.view.names.definitions())
      if (value.kind == NameKind::Value && sharesScope(value))
        taken.insert(site.view.names.bareName(value.token));
  }

  std::string snippetFor(const OpInfo &op) const {
    std::set<const LiveHandle *> used;
    auto pick = [&](const ValueInfo &operand) -> std::optional<SnippetHandle> {
      const LiveHandle *best = nullptr;
      for (const LiveHandle &handle : handles)
        if (!used.contains(&handle) && !handle.type.empty() &&
            (operand.payloadOp.empty() || handle.type == defaultTypeOf(operand)) &&
            fitOf(handle, &op, operand) > (best ? fitOf(*best, &op, operand) : 0))
          best = &handle;
      if (!best)
        return std::nullopt;
      used.insert(best);
      return SnippetHandle{best->name, best->type};
    };
    auto freshName = [&](const std::string &wanted) {
      std::string name = wanted;
      for (unsigned suffix = 2; taken.contains(name); ++suffix)
        name = wanted + std::to_string(suffix);
      return name;
    };
    return snippetOf(op, {site.cursor.namedResults, pick, freshName});
  }

private:
  /// Whether the value lies in the same outermost transform op as the cursor.
  bool sharesScope(const Definition &value) {
    const Outline &outline = site.outline();
    if (!sequence && site.cursor.region != kNoId)
      for (const Statement *at = &outline.statements[outline.regions[site.cursor.region].owner]; at;
           at = outline.parentOf(*at))
        if (outline.name(*at).starts_with("transform."))
          sequence = at;
    return sequence && sequence->range.contains(outline.tokens[value.token].range);
  }

  const CompletionSite &site;
  std::vector<LiveHandle> handles;
  std::set<std::string_view> taken;
  const Statement *sequence = nullptr;
};

void addScriptOps(CompletionSite &site, llvm::function_ref<bool(const OpInfo &)> fits) {
  SnippetFiller filler(site);
  bool whole = endsLine(site);
  for (const OpInfo &op : site.catalog.ops)
    if (fits(op) && (!site.cursor.namedResults || !op.results.empty() || op.format.empty()))
      site.add({Kind::Op, op.name, op.summary, documentationOf(op),
                whole ? filler.snippetFor(op) : std::string()});
}

/// Thousands of payload ops are too many for one list: first the dialect, then its ops.
void addOpsByDialect(CompletionSite &site, const std::set<std::string_view> &skipped) {
  StringRef prefix = site.prefix();
  bool hasDialect = prefix.contains('.');
  site.draft.incomplete = !hasDialect;
  std::set<StringRef> dialects(site.catalog.dialects.begin(), site.catalog.dialects.end());
  for (const OpInfo &op : site.catalog.ops) {
    StringRef dialect = dialectOf(op.name);
    if (op.role != OpRole::Payload || skipped.contains(op.name))
      continue;
    if (hasDialect && dialect == dialectOf(prefix))
      site.add({Kind::Op, op.name, op.summary, documentationOf(op)});
    dialects.insert(dialect);
  }
  if (!hasDialect)
    for (StringRef dialect : dialects)
      site.add({Kind::Dialect, dialect.str(), "dialect"});
}

/// The ops that need no dialect name here.
void addBareOps(CompletionSite &site, StringRef dialect) {
  for (const OpInfo &op : site.catalog.ops)
    if (dialectOf(op.name) == dialect)
      site.add({Kind::Op, op.name.substr(dialect.size() + 1), op.summary, documentationOf(op)});
}

} // namespace

void addOpNames(CompletionSite &site) {
  OpRole role = roleAt(site);
  auto isOutermost = [](const OpInfo &op) { return op.name == "transform.named_sequence"; };
  if (role != OpRole::Payload) {
    addScriptOps(site, [&](const OpInfo &op) { return op.role == role && !isOutermost(op); });
    // Such as `pdl.pattern`.
    if (StringRef(site.prefix()).contains('.'))
      addOpsByDialect(site, {});
    return;
  }

  const Outline &outline = site.outline();
  StringRef owner =
      site.cursor.region == kNoId
          ? "module"
          : outline.name(outline.statements[outline.regions[site.cursor.region].owner]);
  if (owner.ends_with("module"))
    addScriptOps(site, [&](const OpInfo &op) {
      return isOutermost(op) || op.name == "transform.sequence" ||
             op.name == "transform.with_pdl_patterns";
    });
  if (StringRef(site.prefix()).starts_with("transform.") && !owner.ends_with("module"))
    addScriptOps(site, [](const OpInfo &op) { return op.role != OpRole::Payload; });
  if (!StringRef(site.prefix()).contains('.'))
    addBareOps(site, defaultDialectIn(site.catalog, outline, site.cursor.region));
  addOpsByDialect(site, {});
}

void addQuotedOpNames(CompletionSite &site) {
  replaceInString(site);
  addOpsByDialect(site, {});
  if (StringRef(site.prefix()).starts_with("transform."))
    for (const OpInfo &op : site.catalog.ops)
      if (op.role != OpRole::Payload)
        site.add({Kind::Op, op.name, op.summary, documentationOf(op)});
}

void addPayloadOpNames(CompletionSite &site) {
  std::vector<NameCount> counts = payloadOpsAt(site.view, site.cursor.region, site.cursor.offset);
  std::set<std::string_view> present;
  for (const NameCount &entry : counts) {
    const OpInfo *op = site.catalog.findOp(entry.name);
    present.insert(entry.name);
    site.add({Kind::Op, entry.name, std::to_string(entry.count) + " in the payload",
              op ? documentationOf(*op) : Markup()});
  }
  addOpsByDialect(site, present);
}

} // namespace tlsp
