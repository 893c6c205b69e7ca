#include "core/execute/lower/Functions.h"

#include "core/execute/lower/FirstError.h"
#include "core/execute/lower/Survey.h"
#include "core/syntax/ScriptLayout.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/SetVector.h"

namespace tlsp::execute {
namespace {

/// A driver's scripts may hold ops that we cannot read.
std::string withoutScripts(const Outline &outline) {
  std::string text(outline.file.text());
  for (const Statement &statement : outline.statements)
    if (isScriptRoot(outline, statement))
      std::fill(text.begin() + statement.range.begin, text.begin() + statement.range.end, ' ');
  return text;
}

/// Gives each function its key, and says whether the query wants it.
class KeyCounter {
public:
  explicit KeyCounter(const FunctionsQuery &query) : only(query.only) {}

  std::optional<FunctionKey> next(llvm::StringRef name) {
    FunctionKey key{name.str(), seen[name]++};
    return !only || *only == key ? std::optional(key) : std::nullopt;
  }

private:
  const std::optional<FunctionKey> &only;
  llvm::StringMap<std::uint32_t> seen;
};

/// For a text that cannot be parsed: the ops with a name and a body, other than modules.
std::vector<FunctionText> guessFunctions(const Outline &outline, KeyCounter &keys,
                                         const std::string &obstacle) {
  std::vector<FunctionText> functions;
  for (const Statement &statement : outline.statements) {
    if (!outline.name(statement).ends_with(".func") || statement.regions.empty())
      continue;
    for (TokenId id : outline.ownTokens(statement)) {
      if (outline.tokens[id].kind != TokenKind::Symbol)
        continue;
      if (auto key = keys.next(llvm::StringRef(outline.text(outline.tokens[id])).trim("@\"")))
        functions.push_back({*key, std::string(outline.file.slice(statement.range)), obstacle});
      break;
    }
  }
  return functions;
}

mlir::OwningOpRef<mlir::ModuleOp> isolate(mlir::Operation *function,
                                          mlir::SymbolTableCollection &tables) {
  mlir::Operation *scope = function->getParentOp();
  llvm::SetVector<mlir::Operation *> needed;
  needed.insert(function);
  for (std::size_t next = 0; next < needed.size(); ++next)
    needed[next]->walk([&](mlir::Operation *op) {
      op->getAttrDictionary().walk([&](mlir::SymbolRefAttr reference) {
        if (scope->hasTrait<mlir::OpTrait::SymbolTable>())
          if (mlir::Operation *symbol = tables.lookupSymbolIn(scope, reference.getRootReference()))
            needed.insert(symbol);
      });
    });
  mlir::OwningOpRef module = mlir::ModuleOp::create(function->getLoc());
  for (mlir::Operation *op : needed)
    module->push_back(op->clone());
  return module;
}

} // namespace

std::vector<FunctionText> findFunctions(mlir::MLIRContext &context, const FunctionsQuery &query) {
  Outline outline{SourceFile("", query.payload)};
  KeyCounter keys(query);
  FirstError error(context);
  // An invalid function is no obstacle to the others.
  auto payload = mlir::parseSourceString<mlir::ModuleOp>(
      withoutScripts(outline), mlir::ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!payload)
    return guessFunctions(outline, keys,
                          "its payload cannot be read without the driver: " + error.message());

  std::vector<FunctionText> functions;
  mlir::SymbolTableCollection tables;
  payload->walk<mlir::WalkOrder::PreOrder>([&](mlir::FunctionOpInterface op) {
    if (std::optional<FunctionKey> key = op.isExternal() ? std::nullopt : keys.next(op.getName())) {
      FunctionText &function = functions.emplace_back(FunctionText{*key, {}});
      mlir::OwningOpRef module = isolate(op, tables);
      llvm::raw_string_ostream stream(function.text);
      module->print(stream);
      survey(*module, function);
    }
    return mlir::WalkResult::skip();
  });
  return functions;
}

} // namespace tlsp::execute
