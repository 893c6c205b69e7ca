#include "core/ide/OpLookup.h"

#include "llvm/ADT/STLExtras.h"

namespace tlsp {

static const OpInfo *findIn(const Catalog &catalog, const std::string &dialect,
                            std::string_view name) {
  return name.find('.') != std::string_view::npos
             ? catalog.findOp(name)
             : catalog.findOp(dialect + "." + std::string(name));
}

std::string defaultDialectIn(const Catalog &catalog, const Outline &outline, RegionId region) {
  std::vector<const Statement *> owners;
  for (; region != kNoId; region = owners.back()->parent)
    owners.push_back(&outline.statements[outline.regions[region].owner]);
  std::string dialect = "builtin";
  for (const Statement *owner : llvm::reverse(owners)) {
    const OpInfo *op = findIn(catalog, dialect, outline.name(*owner));
    dialect = op ? op->defaultDialect : "";
  }
  return dialect;
}

const OpInfo *opOf(const Catalog &catalog, const Outline &outline, const Statement &statement) {
  return findIn(catalog, defaultDialectIn(catalog, outline, statement.parent),
                outline.name(statement));
}

} // namespace tlsp
