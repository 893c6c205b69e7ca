#include "core/engines/driver/Instrumentation.h"

#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/ir/ScriptVerifier.h"
#include "core/syntax/TokenReader.h"
#include "core/trace/Trace.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace tlsp {
namespace {

using SiteKind = ProbeSite::Kind;

constexpr llvm::StringLiteral kAnyOp = "!transform.any_op";

bool runsItsBody(mlir::Operation *op) { return knownOp(writtenName(op)).runsBody; }

bool isTerminatorText(mlir::Operation *op) { return writtenName(op).ends_with("yield"); }

std::string repeated(llvm::StringRef text, unsigned times) {
  return llvm::join(std::vector<llvm::StringRef>(times, text), ", ");
}

} // namespace

/// Probes are written in generic form, which every version reads alike.
class Instrumentation::BlockProber {
public:
  /// `empty` is an empty handle that the block can see, if there is one.
  BlockProber(Instrumentation &all, const Program &program, const ProbeRequest &request,
              mlir::Block &block, std::string empty, bool onlyMatches)
      : all(all), program(program), source(program.source), request(request), block(block),
        owner(block.getParentOp()), empty(std::move(empty)), onlyMatches(onlyMatches) {}

  void probe() {
    llvm::SmallVector<mlir::Operation *> steps;
    for (mlir::Operation &op : block)
      if (source.isWritten(&op))
        steps.push_back(&op);
    if (steps.empty())
      return;
    Span first = source.statementSpan(steps.front());
    Span last = source.statementSpan(steps.back());
    file = first.file;
    Offset end = isTerminatorText(steps.back()) ? last.range.begin : last.range.end;
    if (isTerminatorText(steps.back()))
      steps.pop_back();

    bool isOutermost = llvm::is_contained(program.scripts, owner);
    insert(first.range.begin, defineEmptyHandle());
    insert(first.range.begin, marker({SiteKind::BlockStart, owner, &block}));
    if (isOutermost)
      insert(first.range.begin, payloadPrint(SiteKind::Before, owner));
    insert(first.range.begin, probesOf(block.getArguments()));
    for (mlir::Operation *step : steps)
      probeStep(step);
    insert(end, std::exchange(deferred, {}));
    if (isOutermost)
      insert(end, payloadPrint(SiteKind::After, owner));
    insert(end, marker({SiteKind::BlockEnd, owner, &block}));
  }

  static void probeRegions(Instrumentation &all, const Program &program,
                           const ProbeRequest &request, mlir::Operation *op,
                           const std::string &empty, bool onlyMatches) {
    onlyMatches |= writtenName(op) == "transform.match.structured";
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &body : region) {
        if (runsItsBody(op))
          BlockProber(all, program, request, body, empty, onlyMatches).probe();
        else
          for (mlir::Operation &inner : body)
            probeRegions(all, program, request, &inner, "", onlyMatches);
      }
    }
  }

private:
  void insert(Offset at, const std::string &text) {
    if (!text.empty())
      all.insertions[file].push_back({{at, at}, "\n" + text});
  }

  void probeStep(mlir::Operation *step) {
    Range statement = source.statementSpan(step).range;
    insert(statement.begin, marker({SiteKind::Step, step, &block}));
    insert(statement.begin, payloadPrint(SiteKind::Before, step));
    probeRegions(all, program, request, step, empty, onlyMatches);
    if (request.level != ProbeLevel::CertainOpHandles ||
        !(llvm::isa<OpaqueOp>(step) || program.tolerated.contains(step)))
      insert(statement.end, probesOf(step->getResults()));
    insert(statement.end, payloadPrint(SiteKind::After, step));
  }

  std::string nameOf(ProbeSite site) {
    all.sites.push_back(site);
    return llvm::formatv("\"{0}{1}\"", all.mark, all.sites.size() - 1);
  }

  /// Printing an empty handle costs nothing, where printing the root numbers all its values.
  std::string defineEmptyHandle() {
    for (mlir::Value argument : block.getArguments()) {
      if (handleKind(argument.getType()) != HandleKind::Op || !source.hasName(argument))
        continue;
      empty = llvm::formatv("%{0}empty{1}", all.mark, all.sites.size());
      return llvm::formatv("{0} = \"transform.get_parent_op\"({1}) <{{op_name = \"{2}\", "
                           "allow_empty_results}> : ({3}) -> {4}\n",
                           empty, source.name(argument), all.mark, argument.getType(), kAnyOp);
    }
    return "";
  }

  std::string print(ProbeSite site, llvm::StringRef handle, llvm::StringRef type) {
    return llvm::formatv("\"transform.print\"({0}) <{{name = {1}, skip_regions, use_local_scope, "
                         "assume_verified}> : ({2}) -> ()\n",
                         handle, nameOf(site), type);
  }

  std::string marker(ProbeSite site) {
    return print(site, empty, empty.empty() ? "" : kAnyOp.data());
  }

  std::string payloadPrint(SiteKind kind, mlir::Operation *op) {
    if (!llvm::is_contained(request.printAround, op))
      return "";
    return llvm::formatv("\"transform.print\"() <{{name = {0}{1}}> : () -> ()\n",
                         nameOf({kind, op, &block}), request.asFile ? "" : ", use_local_scope");
  }

  /// An op with one block, whose argument is called `argument`.
  std::string withBody(llvm::StringRef op, llvm::StringRef properties, llvm::StringRef operand,
                       llvm::StringRef argument, llvm::StringRef type, llvm::StringRef body) const {
    return llvm::formatv(
        "\"transform.{0}\"({1}) {2} ({{\n^bb0({3}: {4}):\n{5}\"transform.yield\"() : () -> ()\n}) "
        "{{probe = \"{6}\"} : ({4}) -> ()\n",
        op, operand, properties, argument, type, body, all.mark);
  }

  std::string sequence(bool suppresses, llvm::StringRef operand, llvm::StringRef argument,
                       llvm::StringRef type, llvm::StringRef body) const {
    std::string properties = llvm::formatv(
        "<{{failure_propagation_mode = {0} : i32, operandSegmentSizes = array<i32: 1, 0>}>",
        suppresses ? 2 : 1);
    return withBody("sequence", properties, operand, argument, type, body);
  }

  /// Printing an op numbers all the values of its function, so only the first few are printed. Of
  /// the two splits, one fails on a long handle and the other on a short one.
  std::string probeOps(mlir::Value handle, const std::string &name, const std::string &type) {
    ProbeSite items{SiteKind::Items, owner, &block, handle};
    if (onlyMatches)
      return print(items, name, type);
    std::string local = "%" + all.mark;
    std::vector<std::string> firstParts;
    firstParts.reserve(kMostTracedItems);

    for (unsigned index = 0; index < kMostTracedItems; ++index)
      firstParts.push_back(llvm::formatv("{0}parts#{1}", local, index));
    std::string ifShort = llvm::formatv("\"transform.split_handle\"({0}all) "
                                        "<{{fail_on_payload_too_small = false}> : ({1}) -> ({2})\n",
                                        local, type, repeated(type, kMostTracedItems));
    std::string ifLong = llvm::formatv(
        "{0}parts:{1} = \"transform.split_handle\"({0}all) <{{overflow_result = {2} : i64, "
        "pass_through_empty_handle = false}> : ({3}) -> ({4})\n"
        "{0}first = \"transform.merge_handles\"({5}) : ({6}) -> {3}\n",
        local, kMostTracedItems + 1, kMostTracedItems, type, repeated(type, kMostTracedItems + 1),
        llvm::join(firstParts, ", "), repeated(type, kMostTracedItems));
    ifShort += print(items, local + "all", type);
    ifLong += print(items, local + "first", type);
    ifLong += withBody("foreach", "", local + "all", local + "one", type,
                       marker({SiteKind::Count, owner, &block, handle}));
    return sequence(true, name, local + "held", type,
                    sequence(false, local + "held", local + "all", type, ifShort) +
                        sequence(false, local + "held", local + "all", type, ifLong));
  }

  /// A value is shown by its type.
  std::string probeByRemark(std::string name, std::string type, bool isValue,
                            std::size_t site) const {
    std::string text;
    if (isValue) {
      std::string types = llvm::formatv("%{0}types{1}", all.mark, site);
      text = llvm::formatv(
          "{0} = \"transform.get_type\"({1}) {{probe = \"{2}\"} : ({3}) -> !transform.any_param\n",
          types, name, all.mark, type);
      name = types;
      type = "!transform.any_param";
    }
    return text + llvm::formatv("\"transform.debug.emit_param_as_remark\"({0}) <{{message = "
                                "\"{1}{2}\"}> : ({3}) -> ()\n",
                                name, all.mark, site, type)
                      .str();
  }

  std::string probesOf(mlir::ValueRange handles) {
    std::string text;
    for (mlir::Value handle : handles) {
      HandleKind kind = handleKind(handle.getType());
      if (!source.hasName(handle) || request.level == ProbeLevel::Markers ||
          (kind != HandleKind::Op && request.level != ProbeLevel::All))
        continue;
      std::string type = mlir::debugString(handle.getType());
      text += marker({SiteKind::Handle, owner, &block, handle});
      text += kind == HandleKind::Op
                  ? probeOps(handle, source.name(handle), type)
                  : probeByRemark(source.name(handle), type, kind == HandleKind::Value,
                                  all.sites.size() - 1);
    }
    if (onlyMatches)
      deferred += std::exchange(text, {});
    return text;
  }

  Instrumentation &all;
  const Program &program;
  const SourceIndex &source;
  const ProbeRequest &request;
  mlir::Block &block;
  mlir::Operation *owner;
  FileId file = kMainFile;
  std::string empty;
  bool onlyMatches;
  std::string deferred;
};

static llvm::StringRef symbolOf(mlir::Operation *sequence) {
  auto name = sequence->getAttrOfType<mlir::StringAttr>("sym_name");
  return name ? name.getValue() : "";
}

std::vector<std::string> symbolsNamedBy(const SourceIndex &source, mlir::Operation *op) {
  std::vector<std::string> names;
  for (mlir::SymbolRefAttr callee : calledSequences(op))
    names.push_back(callee.getLeafReference().str());
  if (!llvm::isa<OpaqueOp>(op) || op->getNumRegions() > 0)
    return names;
  Span statement = source.statementSpan(op);
  TokenReader tokens(source.file(statement.file), statement.range);
  for (TokenId id = 0; id < tokens.size(); ++id)
    if (tokens.kind(id) == TokenKind::Symbol)
      names.emplace_back(tokens.text(id).substr(1));
  return names;
}

bool Instrumentation::isMatcher(mlir::Operation *sequence) const {
  return matchers.contains(symbolOf(sequence));
}

Instrumentation::Instrumentation(const Program &program, const ProbeRequest &request) {
  std::string hashes;
  for (const SourceFile &file : program.inputs.files)
    hashes += llvm::utohexstr(llvm::xxh3_64bits(file.text()));
  mark = "tlsp" + llvm::utohexstr(llvm::xxh3_64bits(hashes), /*LowerCase=*/true) + "_";

  llvm::StringMap<std::vector<std::string>> callees;
  for (mlir::Operation *script : program.scripts) {
    script->walk([&](mlir::Operation *op) {
      llvm::append_range(callees[symbolOf(script)], symbolsNamedBy(program.source, op));
      if (auto each = llvm::dyn_cast<transform::ForeachMatchOp>(op))
        for (auto matcher : each.getMatchers().getAsRange<mlir::SymbolRefAttr>())
          matchers.insert(matcher.getLeafReference());
      else if (auto collect = llvm::dyn_cast<transform::CollectMatchingOp>(op))
        matchers.insert(collect.getMatcher().getLeafReference());
    });
  }
  llvm::StringSet<> underMatchers;
  for (auto pending = llvm::to_vector_of<std::string>(matchers.keys()); !pending.empty();)
    if (std::string name = pending.pop_back_val(); underMatchers.insert(name).second)
      llvm::append_range(pending, callees.lookup(name));

  for (mlir::Operation *script : program.scripts)
    BlockProber::probeRegions(*this, program, request, script, "",
                              underMatchers.contains(symbolOf(script)));
}

} // namespace tlsp
