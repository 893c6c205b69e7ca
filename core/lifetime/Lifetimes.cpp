#include "core/lifetime/Lifetimes.h"

#include "core/ir/ScriptOps.h"
#include "core/ir/ScriptVerifier.h"
#include "core/lifetime/ScriptWalker.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

namespace tlsp {
namespace {

using namespace lifetime;

constexpr std::size_t kMaxAliases = 8;

std::vector<mlir::Operation *> calleesOf(mlir::Operation *script, WalkContext &context) {
  std::vector<mlir::Operation *> callees;
  script->walk([&](mlir::Operation *op) {
    for (mlir::SymbolRefAttr symbol : calledSequences(op))
      if (mlir::Operation *callee = context.findCallee(op, symbol))
        callees.push_back(callee);
  });
  return callees;
}

/// The scripts with callees before their callers, as far as recursion allows. It keeps its own
/// stack, since a chain of includes can be of any length.
std::vector<mlir::Operation *> calleesFirst(const Program &program, WalkContext &context) {
  std::vector<mlir::Operation *> order;
  llvm::DenseSet<mlir::Operation *> seen;
  std::vector<std::pair<mlir::Operation *, std::vector<mlir::Operation *>>> stack;
  const auto enter = [&](mlir::Operation *script) {
    if (seen.insert(script).second)
      stack.emplace_back(script, calleesOf(script, context));
  };
  for (mlir::Operation *script : program.scripts) {
    enter(script);
    while (!stack.empty()) {
      auto &[caller, callees] = stack.back();
      if (callees.empty()) {
        order.push_back(caller);
        stack.pop_back();
        continue;
      }
      mlir::Operation *callee = callees.back();
      callees.pop_back();
      enter(callee);
    }
  }
  return order;
}

/// Turns the handles of one walk into plain facts.
class FactWriter {
public:
  FactWriter(const SourceIndex &source, WalkContext &context, const Handles &handles)
      : source(source), context(context), handles(handles) {
    for (const Handle &handle : handles.all)
      if (handle.frame == 0 && handleKind(handle.value.getType()) == HandleKind::Op)
        for (const AbstractOp *op : handle.contents.ops)
          if (auto &sharing = byWhole[op->whole]; sharing.size() <= 4 * kMaxAliases)
            sharing.emplace_back(&handle, op);
  }

  void write() {
    for (const Handle &handle : handles.all)
      if (handle.frame == 0)
        context.lifetimes.handles.push_back(factsOf(handle));
  }

private:
  HandleFacts factsOf(const Handle &handle) {
    HandleFacts facts;
    facts.name = source.name(handle.value);
    facts.definition = source.definitionSpan(handle.value);
    facts.kind = handleKind(handle.value.getType());
    facts.type = typeText(handle.value.getType());
    for (const auto &[use, when] : handle.uses) {
      const auto stale = context.lifetimes.staleUses.find(use);
      facts.uses.push_back(
          {.span = source.operandSpan(*use),
           .consumes = llvm::is_contained(context.effectsOf(use->getOwner()).consumed, use->get()),
           .dead = stale != context.lifetimes.staleUses.end()});
    }
    for (const auto *invalidation : {&handle.earlierInvalidation, &handle.invalidation})
      if (*invalidation)
        facts.invalidations.push_back((*invalidation)->of(handle.value, source));
    if (handle.killingLoop)
      facts.killingLoop = source.nameSpan(handle.killingLoop);
    if (facts.kind == HandleKind::Op) {
      facts.aliases = aliasesOf(handle);
      facts.opNames = opNamesOf(handle.contents);
    }
    return facts;
  }

  std::vector<std::string> aliasesOf(const Handle &handle) {
    std::vector<std::string> names;
    for (const AbstractOp *op : handle.contents.ops) {
      for (const auto &[other, its] : byWhole[op->whole]) {
        if (other == &handle || names.size() == kMaxAliases ||
            (!isPartOf(op, its) && !isPartOf(its, op)))
          continue;
        if (std::string name = source.name(other->value); !llvm::is_contained(names, name))
          names.push_back(std::move(name));
      }
    }
    return names;
  }

  static std::vector<std::string> opNamesOf(const Contents &contents) {
    std::set<std::string> names;
    for (const AbstractOp *op : contents.ops) {
      if (contents.truncated || op->opClass.names->kind != NameSet::Kind::Listed)
        return {};
      names.insert(op->opClass.names->names.begin(), op->opClass.names->names.end());
    }
    return {names.begin(), names.end()};
  }

  const std::string &typeText(mlir::Type type) {
    const auto [entry, isNew] = typeTexts.try_emplace(type);
    if (isNew)
      llvm::raw_string_ostream(entry->second) << type;
    return entry->second;
  }

  const SourceIndex &source;
  WalkContext &context;
  const Handles &handles;
  llvm::DenseMap<const AbstractOp *, std::vector<std::pair<const Handle *, const AbstractOp *>>>
      byWhole;
  llvm::DenseMap<mlir::Type, std::string> typeTexts;
};

} // namespace

Lifetimes analyseLifetimes(const Program &program) {
  WalkContext context(program.context);
  for (mlir::Operation *script : calleesFirst(program, context)) {
    ScriptWalker walker(context);
    Summary summary = walker.walk(script, llvm::is_contained(program.entries, script));
    context.summaries.try_emplace(script, std::move(summary));
    FactWriter(program.source, context, walker.handles).write();
  }
  llvm::stable_sort(context.lifetimes.handles, [](const HandleFacts &a, const HandleFacts &b) {
    return a.definition < b.definition;
  });
  return std::move(context.lifetimes);
}

} // namespace tlsp
