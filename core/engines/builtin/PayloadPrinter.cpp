#include "core/engines/builtin/PayloadPrinter.h"

#include "core/engines/builtin/Hash.h"
#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptVerifier.h"
#include "core/trace/Activity.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tlsp {
namespace {

constexpr unsigned kIndentWidth = 2;

/// Changes to the payload that last while this lives. Printing in place saves a copy.
class Rearrangement {
public:
  Rearrangement() = default;
  Rearrangement(const Rearrangement &) = delete;
  Rearrangement &operator=(const Rearrangement &) = delete;

  ~Rearrangement() {
    for (const Change &change : llvm::reverse(changes)) {
      change.block->getOperations().insert(
          change.next ? change.next->getIterator() : change.block->end(), change.op);
      if (change.standIn)
        change.standIn->remove();
    }
    for (mlir::Operation *mark : marks)
      mark->erase();
  }

  /// `standIn` is in no block, and may be null.
  void replace(mlir::Operation *op, mlir::Operation *standIn) {
    changes.push_back({op, op->getBlock(), op->getNextNode(), standIn});
    if (standIn)
      op->getBlock()->getOperations().insert(op->getIterator(), standIn);
    op->remove();
  }

  void replaceByMark(mlir::Operation *op) {
    replace(op, marks.emplace_back(OpaqueOp::create(op->getLoc(), "", {}, {}, 0)));
  }

  /// Takes the op out, and with it a nested module that holds nothing else.
  void hide(mlir::Operation *op) {
    mlir::Operation *parent = op->getParentOp();
    replace(op, nullptr);
    if (llvm::isa<mlir::ModuleOp>(parent) && parent->getParentOp() &&
        parent->getRegion(0).front().empty())
      hide(parent);
  }

private:
  struct Change {
    mlir::Operation *op;
    mlir::Block *block;
    mlir::Operation *next;
    mlir::Operation *standIn;
  };
  std::vector<Change> changes;
  std::vector<mlir::Operation *> marks;
};

/// The children of a module and of the modules in it, in text order.
struct Members {
  /// Those that print the same alone as among the others.
  std::vector<mlir::Operation *> functions;
  std::vector<mlir::Operation *> others;

  void collect(mlir::Operation *op) {
    if (auto module = llvm::dyn_cast<mlir::ModuleOp>(op))
      for (mlir::Operation &child : module.getOps())
        collect(&child);
    else if (op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() && op->getNumOperands() == 0 &&
             op->getNumResults() == 0)
      functions.push_back(op);
    else
      others.push_back(op);
  }
};

unsigned indentOf(mlir::Operation *op) {
  return op->getParentOp() ? indentOf(op->getParentOp()) + kIndentWidth : 0;
}

/// Covers all that the op's text and its list of ops depend on.
std::uint64_t fingerprintOf(mlir::Operation *root, const PayloadTable &table) {
  Hash hash{indentOf(root)};
  root->walk([&](mlir::Operation *op) {
    const PayloadTable::Entry *entry = table.find(op);
    hash.add(op)
        .add(entry ? entry->id : 0)
        .add(op->getName().getAsOpaquePointer())
        .add(op->getBlock());
    hash.add(op->getRawDictionaryAttrs().getAsOpaquePointer()).add(op->hashProperties());
    for (mlir::Value operand : op->getOperands())
      hash.add(operand.getAsOpaquePointer());
    for (mlir::Type type : op->getResultTypes())
      hash.add(type.getAsOpaquePointer());
    for (mlir::Block *successor : op->getSuccessors())
      hash.add(successor);
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Block &block : region) {
        hash.add(&region).add(&block);
        for (mlir::BlockArgument argument : block.getArguments())
          hash.add(argument.getAsOpaquePointer())
              .add(argument.getType().getAsOpaquePointer())
              .add(argument.getLoc().getAsOpaquePointer());
      }
    }
  });
  return hash.value;
}

/// Puts each function in the place of its mark.
RenderedPayload assemble(const RenderedPayload &frame,
                         llvm::ArrayRef<const RenderedPayload *> functions) {
  const std::string mark = '"' + OpaqueOp::getOperationName().str() + '"';
  RenderedPayload whole;
  std::size_t bytes = frame.text.size() + 1;
  std::size_t ops = frame.ops.size();
  for (const RenderedPayload *function : functions) {
    bytes += function->text.size();
    ops += function->ops.size();
  }
  whole.text.reserve(bytes);
  whole.ops.reserve(ops);
  /// For each mark: where it ends in the frame, and how far the text after it has moved.
  std::vector<std::pair<Offset, Offset>> moves{{0, 0}};
  std::vector<std::size_t> framing;
  for (const RenderedOp &op : frame.ops) {
    if (!functions.empty() &&
        llvm::StringRef(frame.text).substr(op.range.begin).starts_with(mark)) {
      whole.text.append(frame.text, moves.back().first, op.range.begin - moves.back().first);
      auto start = static_cast<Offset>(whole.text.size());
      const RenderedPayload &function = *functions.consume_front();
      whole.text += function.text;
      for (RenderedOp inner : function.ops) {
        inner.range = {start + inner.range.begin, start + inner.range.end};
        whole.ops.push_back(inner);
      }
      auto end = static_cast<Offset>(frame.text.find('\n', op.range.begin));
      moves.emplace_back(end, static_cast<Offset>(whole.text.size()) - end);
    } else {
      framing.push_back(whole.ops.size());
      whole.ops.push_back(op);
    }
  }
  whole.text.append(frame.text, moves.back().first).append("\n");
  auto moved = [&](Offset offset) {
    auto after = std::ranges::upper_bound(moves, offset, {}, &std::pair<Offset, Offset>::first);
    return offset + std::prev(after)->second;
  };
  for (std::size_t index : framing)
    whole.ops[index].range = {moved(whole.ops[index].range.begin),
                              moved(whole.ops[index].range.end)};
  std::erase_if(whole.ops, [](const RenderedOp &op) { return op.id == 0; });
  return whole;
}

} // namespace

const RenderedPayload &PayloadPrinter::printFunction(mlir::Operation *function,
                                                     const mlir::OpPrintingFlags &flags) {
  std::uint64_t fingerprint = fingerprintOf(function, table);
  Printed &known = functions[function];
  if (known.rendered.text.empty() || known.fingerprint != fingerprint)
    known = {fingerprint, printer.print(function, indentOf(function), flags)};
  return known.rendered;
}

RenderedPayload PayloadPrinter::printWithoutScript(RenderStyle style) {
  mlir::ScopedDiagnosticHandler silence(&program.context, [](mlir::Diagnostic &) {});
  Rearrangement shown;
  for (auto [trial, original] : table.trials)
    if (original->getBlock() && !trial->getBlock())
      shown.replace(original, trial);
  for (mlir::Operation *script : findScripts(table.root()))
    shown.hide(script);
  if (style == RenderStyle::File)
    return {printer.printAsFile(table.root(), program.resources)};

  mlir::OpPrintingFlags flags;
  if (style == RenderStyle::Editor)
    flags.elideLargeElementsAttrs(kMostShownElements);
  Members members;
  members.collect(table.root());
  std::vector<const RenderedPayload *> printed;
  for (mlir::Operation *function : members.functions) {
    printed.push_back(&printFunction(function, flags));
    // These attributes are numbered through the whole text.
    if (llvm::StringRef(printed.back()->text).contains("distinct["))
      return assemble(printer.print(table.root(), 0, flags), {});
  }
  // With marks in it, the module itself would not verify.
  flags.assumeVerified().printGenericOpForm(llvm::any_of(
      members.others, [](mlir::Operation *op) { return mlir::failed(mlir::verify(op)); }));
  for (mlir::Operation *function : members.functions)
    shown.replaceByMark(function);
  return assemble(printer.print(table.root(), 0, flags), printed);
}

const RenderedPayload &PayloadPrinter::printOriginal(RenderStyle style) {
  if (!original)
    original = print(style);
  return *original;
}

void PayloadPrinter::printAhead() { ahead = {table.version(), print(RenderStyle::Editor)}; }

void PayloadPrinter::follow(std::span<const TextMove> moves) {
  printer.forgetSpans();
  moveSpans(original, moves);
  if (ahead)
    moveSpans(ahead->second, moves);
  for (auto &[function, printed] : functions)
    moveSpans(printed.rendered, moves);
}

RenderedPayload PayloadPrinter::print(RenderStyle style) {
  llvm::SaveAndRestore observing(Activity::current().isObserving, true);
  llvm::SaveAndRestore phase(Activity::current().phase, Activity::Phase::Printing);
  if (auto made = std::exchange(ahead, {}); made && made->first == table.version())
    return std::move(made->second);
  if (style != RenderStyle::MlirOpt)
    return printWithoutScript(style);
  RenderedPayload rendered;
  llvm::raw_string_ostream stream(rendered.text);
  mlir::AsmState state(table.root(), mlir::OpPrintingFlags(), nullptr, &program.resources);
  table.root()->print(stream, state);
  stream << '\n';
  return rendered;
}

} // namespace tlsp
