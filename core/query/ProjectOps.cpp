#include "core/query/ProjectOps.h"

#include "core/catalog/ProjectCatalog.h"
#include "core/findings/RuleIds.h"
#include "core/ir/LiveCatalog.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {

std::optional<Finding> learnProjectOps(JobContext &job) {
  ProjectCatalog project = readProjectCatalog(job.inputs.settings);
  addConsumedOperands(job.inputs.settings, project.catalog);
  if (project.problems.empty())
    return std::nullopt;
  return Finding{rule::kBadSettings,
                 Severity::Error,
                 {kMainFile, job.inputs.main().lineRange(0)},
                 llvm::join(project.problems, "; ")};
}

Catalog answer(JobContext &job, const CatalogQuery &) {
  // The analysis reports the files that cannot be read.
  Catalog catalog = builtinCatalog();
  catalog.merge(readProjectCatalog(job.inputs.settings).catalog);
  addRegistered(catalog, job.context);
  applyStatedEffects(catalog, job.inputs.settings);
  return catalog;
}

} // namespace tlsp
