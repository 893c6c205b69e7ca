#include "core/catalog/ProjectCatalog.h"

#include "core/catalog/TableGenFile.h"

#include "llvm/Support/FileSystem.h"

#include <algorithm>
#include <filesystem>

namespace tlsp {
namespace {

/// How many values of a consumed variadic operand are listed.
constexpr std::uint32_t kMostOperands = 64;

bool isConsumed(const ValueInfo &operand) { return operand.effect == OperandEffect::Consumes; }

/// After an operand of varying length, positions are known only if all the rest are alike.
std::vector<std::uint32_t> consumedPositions(const OpInfo &op) {
  std::vector<std::uint32_t> positions;
  std::uint32_t position = 0;
  auto operand = op.operands.begin();
  for (; operand != op.operands.end() && operand->arity == Arity::Single; ++operand, ++position)
    if (isConsumed(*operand))
      positions.push_back(position);
  if (operand != op.operands.end() && std::all_of(operand, op.operands.end(), isConsumed))
    for (; position < kMostOperands; ++position)
      positions.push_back(position);
  return positions;
}

/// Where the self-contained program has its copy of MLIR's .td files.
std::string bundledIncludes() {
  std::filesystem::path program = llvm::sys::fs::getMainExecutable("", nullptr);
  return program.parent_path().parent_path() / "share/transform-lsp/include";
}

} // namespace

ProjectCatalog readProjectCatalog(const Settings &settings) {
  ProjectCatalog project;
  std::vector<std::string> includes = settings.tablegenIncludes;
  includes.push_back(bundledIncludes());
  includes.emplace_back(TLSP_MLIR_INCLUDE_DIR);
  for (const std::string &path : settings.tablegenFiles) {
    TableGenFile file = readTableGenFile(path, includes);
    if (!file.error.empty())
      project.problems.push_back("cannot read the TableGen file " + path + ": " + file.error);
    project.catalog.merge(std::move(file.catalog));
  }
  return project;
}

void addConsumedOperands(Settings &settings, const Catalog &project) {
  for (const OpInfo &op : project.ops)
    if (op.role != OpRole::Payload)
      settings.consumedOperands.try_emplace(op.name, consumedPositions(op));
}

void applyStatedEffects(Catalog &catalog, const Settings &settings) {
  Catalog undocumented;
  for (const auto &[name, positions] : settings.consumedOperands)
    undocumented.ops.push_back({.name = name, .role = OpRole::Transform});
  catalog.merge(std::move(undocumented));
  for (OpInfo &op : catalog.ops) {
    auto stated = settings.consumedOperands.find(op.name);
    if (op.registered || stated == settings.consumedOperands.end())
      continue;
    std::uint32_t position = 0;
    for (ValueInfo &operand : op.operands)
      operand.effect = std::ranges::count(stated->second, position++) > 0 ? OperandEffect::Consumes
                                                                          : OperandEffect::Reads;
  }
}

} // namespace tlsp
