#include "core/rules/reading/Modernize.h"

#include "core/ir/MlirWording.h"
#include "core/rules/support/OpNames.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

namespace {

using Edits = std::vector<TextEdit>;

/// Rewrites one statement. Each `Edits` method gives nothing where the rewrite is not mechanical.
class Modernizer {
public:
  Modernizer(const Program &program, const LoadProblem &problem)
      : program(program), problem(problem), text(program.source, problem),
        name(fullOpName(program.context, problem)) {}

  std::optional<Modernization> renamedOp(const RenamedOp &renamed) const {
    Modernization change{text.span(text.name()),
                         concat(renamed.oldName, " is now ", renamed.newName,
                                renamed.advice.empty() ? "" : ", and ", renamed.advice)};
    if (std::optional<Edits> edits = rewrite(renamed))
      change.fix = Fix{concat("Rewrite with ", shortOpName(renamed.newName)),
                       renamed.advice.empty(), std::move(*edits)};
    return change;
  }

  std::optional<Modernization> changedSyntax() const {
    for (auto recognise : {&Modernizer::sizesWithoutKeyword, &Modernizer::sizesAsAttributes,
                           &Modernizer::vectorizeWithResult, &Modernizer::fewerResults,
                           &Modernizer::splitWithTwoResults, &Modernizer::clausesWithCommas,
                           &Modernizer::optionsInOneString, &Modernizer::renamedOpInType,
                           &Modernizer::reshapeWithoutShape, &Modernizer::toTensorWithOneType,
                           &Modernizer::withoutTypes})
      if (std::optional<Modernization> change = (this->*recognise)())
        return change;
    return std::nullopt;
  }

private:
  static TextEdit insert(Offset at, std::string what) { return {{at, at}, std::move(what)}; }
  TextEdit rename(std::string_view newName) const {
    return {withoutQuotes(program.source, text.span(text.name())), std::string(newName)};
  }
  bool is(std::string_view shortName) const { return shortOpName(name) == shortName; }
  bool complainsOf(llvm::StringRef what) const {
    return llvm::StringRef(problem.message).contains(what);
  }
  bool hasHandle() const { return text.kind(text.name() + 1) == TokenKind::Value; }
  /// The token after the first operand.
  std::size_t afterHandle() const { return text.afterUse(text.name() + 1); }
  Range handle() const {
    return {text.range(text.name() + 1).begin, text.range(afterHandle() - 1).end};
  }
  std::size_t colon() const { return text.findOutsideBrackets(TokenKind::Colon); }
  bool hasTypes() const { return colon() < text.size(); }
  /// The statement's attribute dictionary.
  std::optional<StatementText::List> attributes() const {
    return text.listAt(text.findOutsideBrackets(TokenKind::LBrace));
  }
  Modernization change(std::string message, std::optional<Edits> edits, bool safe = true) const {
    Modernization result{text.span(text.name()), std::move(message)};
    if (edits)
      result.fix = Fix{"Rewrite in today's syntax", safe, std::move(*edits)};
    return result;
  }

  /// A handle that is defined without a type has the only one that there was.
  std::string typeOf(mlir::Value value) const {
    if (mlir::Operation *definition = value.getDefiningOp()) {
      StatementText defining(program.source, definition);
      if (defining.findOutsideBrackets(TokenKind::Colon) == defining.size())
        return "!pdl.operation";
    }
    return concat(value.getType());
  }
  std::string handleType() const {
    bool known = problem.op && problem.op->getNumOperands() != 0;
    return known ? typeOf(problem.op->getOperand(0)) : "!pdl.operation";
  }

  /// How many results today's op has, named or not; 0 if that varies.
  unsigned fixedResultCount(llvm::StringRef opName) const {
    mlir::OperationName op(opName, &program.context);
    if (op.hasTrait<mlir::OpTrait::OneResult>())
      return 1;
    if (op.hasTrait<mlir::OpTrait::NResults<2>::Impl>())
      return 2;
    return op.hasTrait<mlir::OpTrait::NResults<3>::Impl>() ? 3 : 0;
  }

  /// Adds the types that early versions left out, when all handles were `!pdl.operation`.
  void addTypes(Edits &edits, llvm::StringRef opName = "") const {
    if (hasTypes())
      return;
    std::vector<std::string> operands;
    for (std::size_t at = text.name() + 1; at < text.size(); ++at)
      if (text.kind(at) == TokenKind::Value)
        operands.emplace_back("!pdl.operation");
    if (problem.op && problem.op->getNumOperands() == operands.size())
      for (auto [type, operand] : llvm::zip(operands, problem.op->getOperands()))
        type = typeOf(operand);
    unsigned count = text.resultCount();
    std::vector<std::string> results(
        count != 0 ? count : fixedResultCount(opName.empty() ? name : opName), handleType());
    std::string types = llvm::join(operands, ", ");
    if (results.size() == 1)
      types = concat("(", types, ") -> ", results.front());
    else if (!results.empty())
      types = concat("(", types, ") -> (", llvm::join(results, ", "), ")");
    edits.push_back(insert(text.whole().end, " : " + types));
  }

  std::optional<Edits> rewrite(const RenamedOp &renamed) const {
    if (renamed.newName.starts_with("transform.apply_patterns."))
      return wrapPattern(renamed.newName);
    std::optional<Edits> edits;
    if (renamed.advice.empty())
      edits.emplace();
    else if (is("tile") || is("tile_to_scf_for"))
      edits = addKeyword("tile_sizes");
    else if (renamed.newName == "transform.structured.tile_using_forall")
      edits = swapResults();
    else if (renamed.newName == "transform.get_parent_op")
      edits = describeParent();
    else if (renamed.newName == "linalg.elementwise")
      edits = elementwiseKind();
    else if (name == "vector.splat")
      edits = splatTypes();
    if (!edits)
      return std::nullopt;
    edits->push_back(rename(renamed.newName));
    if (problem.inScript)
      addTypes(*edits, renamed.newName);
    return edits;
  }

  std::optional<Edits> addKeyword(std::string_view keyword) const {
    if (!hasHandle() || text.kind(afterHandle()) != TokenKind::LSquare)
      return std::nullopt;
    Edits edits{{{handle().end, text.range(afterHandle()).begin}, concat(" ", keyword, " ")}};
    // `{interchange = [...]}` became part of the syntax at about the same time.
    if (auto dictionary = attributes(); dictionary && dictionary->items.size() == 1)
      if (std::string item = text.slice(dictionary->items[0]); item.starts_with("interchange"))
        edits.push_back({dictionary->range, item});
    return edits;
  }

  std::optional<Edits> swapResults() const {
    Edits edits;
    auto swap = [&](Range first, Range second) {
      if (text.slice(first) == text.slice(second))
        return;
      edits.push_back({first, text.slice(second)});
      edits.push_back({second, text.slice(first)});
    };
    if (auto types = text.resultTypes(); types && types->items.size() == 2)
      swap(types->items[0], types->items[1]);
    if (text.results().size() == 2)
      swap(text.results()[0].range, text.results()[1].range);
    else if (text.results().size() == 1 && !renumberUses(edits))
      return std::nullopt;

    return edits;
  }

  /// Exchanges `%r#0` and `%r#1` wherever they are used.
  bool renumberUses(Edits &edits) const {
    if (!problem.op || problem.op->getNumResults() != 2)
      return false;
    const std::string &group = text.results().front().name;
    for (mlir::OpResult result : problem.op->getResults())
      for (mlir::OpOperand &use : result.getUses()) {
        Span span = program.source.operandSpan(use);
        if (!program.source.text(span).starts_with(group))
          return false;
        TextEdit edit{span.range, concat(group, "#", 1 - result.getResultNumber())};
        if (!llvm::is_contained(edits, edit))
          edits.push_back(std::move(edit));
      }
    return true;
  }

  std::optional<Edits> describeParent() const {
    if (!hasHandle())
      return std::nullopt;
    std::string wanted = "isolated_from_above";
    if (is("loop.get_parent_for")) {
      bool affine = text.text(text.find("affine") + 2) == "true";
      wanted = concat("op_name = \"", affine ? "affine.for" : "scf.for", "\"");
      if (std::size_t count = text.find("num_loops"); count < text.size())
        wanted += concat(", nth_parent = ", text.text(count + 2));
    }
    // The old ops listed each parent once.
    wanted = "{" + wanted + ", deduplicate}";
    if (std::optional<StatementText::List> dictionary = attributes())
      return Edits{{dictionary->range, wanted}};
    return Edits{insert(handle().end, " " + wanted)};
  }

  /// The pattern op works in place, so the result that the old op had becomes a cast of its handle.
  std::optional<Edits> wrapPattern(std::string_view pattern) const {
    if (!hasHandle() || text.resultCount() > 1)
      return std::nullopt;
    std::string options;
    for (std::size_t at = afterHandle(); at < colon(); ++at)
      options += concat(" ", text.text(at));
    std::string target = text.slice(handle());
    std::string replacement = concat("transform.apply_patterns to ", target, " {", text.newLine(),
                                     "  ", pattern, options, text.newLine(), "} : ", handleType());
    if (!text.results().empty()) {
      std::optional<StatementText::List> types = text.resultTypes();
      bool typed = types && types->items.size() == 1;
      replacement +=
          concat(text.newLine(), text.results()[0].name, " = transform.cast ", target, " : ",
                 handleType(), " to ", typed ? text.slice(types->items[0]) : handleType());
    }
    return Edits{{text.whole(), replacement}};
  }

  /// `{fun = #linalg.binary_fn<add>}` becomes `kind=#linalg.elementwise_kind<add>`. The old ops
  /// also broadcast scalars and cast their inputs, so all types must be the same.
  std::optional<Edits> elementwiseKind() const {
    std::optional<StatementText::List> dictionary = attributes();
    if (dictionary && (dictionary->items.size() != 1 || text.find("fun") == text.size()))
      return std::nullopt;
    std::vector<std::string> types;
    for (std::string_view keyword : {"ins", "outs"}) {
      std::optional<StatementText::List> list = text.listAt(text.find(keyword) + 1);
      if (!list)
        return std::nullopt;
      for (Range item : list->items) {
        std::string written = text.slice(item);
        auto [before, after] = llvm::StringRef(written).split(':');
        if (!after.empty() || !before.starts_with("%"))
          types.push_back((after.empty() ? before : after).trim().str());
      }
    }
    if (!llvm::all_equal(types))
      return std::nullopt;
    std::string_view kind = name.ends_with("unary") ? "exp" : "add";
    if (dictionary)
      kind = text.text(text.find("fun") + 4);
    std::string written = concat("kind=#linalg.elementwise_kind<", kind, ">");
    if (dictionary)
      return Edits{{dictionary->range, written}};
    return Edits{insert(text.range(text.name() + 1).begin, written + " ")};
  }

  std::optional<Edits> splatTypes() const {
    std::string type = text.slice({text.range(colon() + 1).begin, text.whole().end});
    if (!type.starts_with("vector<") || !type.ends_with('>'))
      return std::nullopt;
    llvm::StringRef element =
        llvm::StringRef(type).drop_front(7).drop_back().ltrim("0123456789x[]");
    return Edits{insert(text.range(colon() + 1).begin, concat(element, " to "))};
  }

  std::optional<Modernization> sizesWithoutKeyword() const {
    if (!is("tile_using_for") && !is("fuse") && !is("vectorize"))
      return std::nullopt;
    std::string_view keyword = is("vectorize") ? "vector_sizes" : "tile_sizes";
    std::optional<Edits> edits = addKeyword(keyword);
    if (!edits)
      return std::nullopt;
    addTypes(*edits);
    return change(concat("the sizes of ", shortOpName(name), " now follow `", keyword, "`"), edits);
  }

  /// `fuse %op {tile_sizes = [...], tile_interchange = [...]}`
  std::optional<Modernization> sizesAsAttributes() const {
    std::optional<StatementText::List> dictionary = attributes();
    if (!is("fuse") || !dictionary || text.text(text.find("tile_sizes") + 1) != "=")
      return std::nullopt;
    std::string clauses;
    std::vector<std::string> kept;
    for (Range item : dictionary->items) {
      std::string written = text.slice(item);
      auto [key, value] = llvm::StringRef(written).split('=');
      if (key.trim() == "tile_sizes" || key.trim() == "tile_interchange")
        clauses +=
            concat(clauses.empty() ? "" : " ",
                   key.trim() == "tile_sizes" ? "tile_sizes " : "interchange ", value.trim());
      else if (value.trim() != "false")
        kept.push_back(value.trim() == "true" ? key.trim().str() : written);
    }
    if (!kept.empty())
      clauses += " {" + llvm::join(kept, ", ") + "}";
    Edits edits{{dictionary->range, clauses}};
    addTypes(edits);
    return change("fuse now takes `tile_sizes [...] interchange [...]` after the handle, not as "
                  "attributes",
                  edits);
  }

  std::optional<Modernization> vectorizeWithResult() const {
    std::optional<StatementText::List> types = text.resultTypes();
    bool hasResult = !text.results().empty() || (types && !types->items.empty());
    bool wholeFunction = hasResult || text.find("vectorize_padding") < text.size();
    if (!is("vectorize") || !wholeFunction || text.find("vector_sizes") < text.size())
      return std::nullopt;
    constexpr llvm::StringLiteral kNewName =
        "transform.structured.vectorize_children_and_apply_patterns";
    Edits edits{rename(kNewName)};
    addTypes(edits, kNewName);

    return change("the op that vectorizes all of a function and returns it is now "
                  "vectorize_children_and_apply_patterns",
                  edits, false);
  }

  /// Ops that have gained results at the end.
  std::optional<Modernization> fewerResults() const {
    std::vector<std::string> names;
    std::string message;
    if (is("pad")) {
      names = {"%padded", "%pad", "%copy"};
      message =
          "pad now returns three handles: the padded op, the tensor.pad ops and the copies back";
    } else if (is("fuse_into_containing_op")) {
      names = {"%fused", "%container"};
      message = "fuse_into_containing_op now returns the containing op too";
    } else if (is("loop.peel")) {
      names = {"%peeled", "%remainder"};
      message = "loop.peel now returns the remainder loop too";
    }
    std::optional<StatementText::List> types = text.resultTypes();
    if (!types || types->items.empty() || types->items.size() >= names.size() ||
        !complainsOf(concat(wording::kExpected, names.size(), wording::kResults)))
      return std::nullopt;
    std::string moreNames;
    std::string moreTypes;
    for (const std::string &base : llvm::drop_begin(names, types->items.size())) {
      moreNames += ", " + freshValueName(program.source.file(problem.span.file), base);
      moreTypes += ", !transform.any_op";
    }
    Range written{types->items.front().begin, types->items.back().end};
    Edits edits{{types->range, concat("(", text.slice(written), moreTypes, ")")}};
    if (!text.results().empty())
      edits.push_back(insert(text.results().back().range.end, moreNames));
    return change(message, edits, false);
  }

  std::optional<Modernization> splitWithTwoResults() const {
    if (!is("split") || text.resultCount() != 2 || !hasTypes() || text.resultTypes())
      return std::nullopt;
    std::string type = handleType();
    std::string parts = freshValueName(program.source.file(problem.span.file), "%parts");
    Range names{text.results().front().range.begin, text.results().back().range.end};
    return change("split now returns one handle to both parts, which split_handle takes apart",
                  Edits{{names, parts},
                        insert(text.whole().end, concat(text.newLine(), text.slice(names),
                                                        " = transform.split_handle ", parts, " : (",
                                                        type, ") -> (", type, ", ", type, ")"))},
                  false);
  }

  /// `by num_threads = [...], tile_sizes = [...]`. Its results were reordered at another time, and
  /// the text does not tell which order it has.
  std::optional<Modernization> clausesWithCommas() const {
    if (!is("tile_reduction_using_forall") || text.findOutsideBrackets(TokenKind::Comma) >= colon())
      return std::nullopt;
    return change("tile_reduction_using_forall now has no commas between num_threads, tile_sizes "
                  "and mapping, and returns the loop last",
                  std::nullopt);
  }

  /// `{options = "a=1 b"}`
  std::optional<Modernization> optionsInOneString() const {
    std::size_t value = text.find("options") + 2;
    if (!is("apply_registered_pass") || text.kind(value) != TokenKind::String)
      return std::nullopt;
    std::string message = "pass options are now a dictionary, as in `with options = {\"top-down\" "
                          "= true}` after the pass name";
    llvm::StringRef written = llvm::StringRef(text.text(value)).drop_front().drop_back();
    if (written.find_first_of("{}'\\") != llvm::StringRef::npos)
      return change(message, std::nullopt);
    llvm::SmallVector<llvm::StringRef> options;
    written.split(options, ' ', -1, false);
    std::vector<std::string> entries;
    for (llvm::StringRef option : options) {
      auto [key, setting] = option.split('=');
      entries.push_back(
          concat('"', key, "\" = ", option.contains('=') ? concat('"', setting, '"') : "true"));
    }
    std::string dictionary = "{" + llvm::join(entries, ", ") + "}";
    std::optional<StatementText::List> old = attributes();
    if (!old)
      return change(message, Edits{{text.range(value), dictionary}});
    if (old->items.size() != 1)
      return change(message, std::nullopt);
    return change(message,
                  Edits{insert(text.range(text.name() + 1).end, " with options = " + dictionary),
                        {{text.range(value - 4).end, old->range.end}, ""}});
  }

  /// `!transform.op<"tensor.pack">` where an op demands the new name.
  std::optional<Modernization> renamedOpInType() const {
    for (std::size_t at = 0; problem.inScript && at < text.size(); ++at) {
      if (text.kind(at) != TokenKind::String || !complainsOf(text.text(at)))
        continue;
      std::optional<RenamedOp> renamed = findRenamedOp(llvm::StringRef(text.text(at)).trim('"'));
      if (renamed)
        return Modernization{text.span(at), concat(renamed->oldName, " is now ", renamed->newName),
                             renameOpEverywhere(program.source.file(problem.span.file),
                                                renamed->oldName, renamed->newName)};
    }
    return std::nullopt;
  }

  std::optional<Modernization> reshapeWithoutShape() const {
    if (!name.ends_with(".expand_shape") || !complainsOf(wording::kOutputShape) ||
        text.find("output_shape") < text.size())
      return std::nullopt;
    std::string message = name + " now needs `output_shape [...]` before its types";
    std::string type = text.slice({text.range(text.find("into") + 3).begin, text.whole().end});
    llvm::StringRef shape = type;
    std::vector<std::int64_t> sizes;
    for (std::int64_t size = 0; !shape.consumeInteger(10, size) && shape.consume_front("x");)
      sizes.push_back(size);
    if (sizes.empty() || shape.starts_with("?"))
      return change(message, std::nullopt);
    return change(message, Edits{insert(text.range(colon()).begin,
                                        "output_shape " + bracketed(sizes) + " ")});
  }

  std::optional<Modernization> toTensorWithOneType() const {
    if (name != "bufferization.to_tensor" || text.text(colon() + 1) != "memref" ||
        text.find("to") < text.size())
      return std::nullopt;
    std::optional<StatementText::List> type = text.listAt(colon() + 2);
    if (!type || type->items.empty())
      return std::nullopt;
    return change("bufferization.to_tensor now names both types: `memref<...> to tensor<...>`",
                  Edits{insert(type->range.end, " to tensor<" + text.slice(type->items[0]) + ">")});
  }

  /// Only a handle's old type tells this from a line that is half typed.
  std::optional<Modernization> withoutTypes() const {
    if (!problem.inScript || problem.kind != LoadProblem::Kind::Syntax || hasTypes() ||
        !complainsOf(wording::kExpectedColon) || !problem.op || problem.op->getNumOperands() == 0 ||
        handleType() != "!pdl.operation")
      return std::nullopt;
    Edits edits;
    addTypes(edits);
    return change(shortOpName(name) + " now needs the types of its handles, after a colon", edits,
                  false);
  }

  const Program &program;
  const LoadProblem &problem;
  StatementText text;
  std::string name;
};

} // namespace

std::optional<Modernization> modernize(const Program &program, const LoadProblem &problem) {
  bool unparsed = problem.kind == LoadProblem::Kind::Syntax;
  if (unparsed || problem.kind == LoadProblem::Kind::UnknownOp)
    if (std::optional<RenamedOp> renamed = findRenamedOp(fullOpName(program.context, problem)))
      return Modernizer(program, problem).renamedOp(*renamed);
  if (unparsed || problem.kind == LoadProblem::Kind::Invalid)
    return Modernizer(program, problem).changedSyntax();
  return std::nullopt;
}

} // namespace tlsp
