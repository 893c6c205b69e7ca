#include "core/ir/TokenGuesses.h"

#include "core/ir/Diagnostics.h"
#include "core/project/Placeholders.h"
#include "core/syntax/TokenShapes.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {
namespace {

namespace transform = mlir::transform;

mlir::Type readType(const FileReader &reader, TokenId id, TokenId end) {
  const Outline &outline = reader.outline;
  mlir::MLIRContext &context = reader.program.context;
  mlir::Type type;
  if (id < end && outline.tokens[id].kind == TokenKind::Bang) {
    Range range{outline.tokens[id].range.begin,
                outline.tokens[skipNameAndBody(outline, id, end) - 1].range.end};
    mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
    type = mlir::parseType(outline.file.slice(range), &context);
  }
  if (type && llvm::isa<transform::TransformHandleTypeInterface,
                        transform::TransformValueHandleTypeInterface,
                        transform::TransformParamTypeInterface>(type))
    return type;
  return transform::AnyOpType::get(&context);
}

/// Where the types after the last `->`, or else the last `:`, start.
std::vector<TokenId> findResultTypes(const Outline &outline, llvm::ArrayRef<TokenId> own,
                                     TokenId end) {
  std::vector<TokenId> types;
  bool sawArrow = false;
  TokenId resume = 0;
  for (TokenId id : own) {
    TokenKind kind = outline.tokens[id].kind;
    if (id < resume)
      continue;
    if (kind == TokenKind::Arrow || (kind == TokenKind::Colon && !sawArrow)) {
      sawArrow = kind == TokenKind::Arrow;
      types.clear();
    } else if (kind == TokenKind::Bang) {
      types.push_back(id);
      resume = skipNameAndBody(outline, id, end);
    }
  }
  return types;
}

} // namespace

TokenId skipNameAndBody(const Outline &outline, TokenId id, TokenId end) {
  if (id + 1 >= end || outline.tokens[id + 1].kind != TokenKind::Less)
    return id + 1;
  int depth = 0;
  for (++id; id < end; ++id) {
    depth += outline.tokens[id].kind == TokenKind::Less;
    depth -= outline.tokens[id].kind == TokenKind::Greater;
    if (depth == 0)
      return id + 1;
  }
  return end;
}

GuessedSignature guessSignature(const FileReader &reader, const Statement &statement) {
  constexpr unsigned kLargestGroup = 1024;
  const Outline &outline = reader.outline;
  TokenShapes shapes(outline);
  GuessedSignature signature;
  std::vector<TokenId> own = outline.ownTokens(statement);
  std::vector<TokenId> types = findResultTypes(outline, own, statement.endToken);
  std::size_t nextType = 0;

  // While `%a, %b` lacks its `=`, later lines may use both already.
  TokenId id = statement.firstToken;
  for (; id < statement.endToken && shapes.kind(id) == TokenKind::Value; ++id) {
    GuessedSignature::Definition &result = signature.results.emplace_back(id++);
    unsigned count = 1;
    if (shapes.kind(id) == TokenKind::Colon && shapes.kind(id + 1) == TokenKind::Number) {
      if (llvm::StringRef(shapes.text(id + 1)).getAsInteger(10, count))
        count = 1;
      id += 2;
    }
    for (count = std::clamp(count, 1U, kLargestGroup); count > 0; --count)
      result.types.push_back(readType(reader, nextType < types.size() ? types[nextType++] : kNoId,
                                      statement.endToken));
    if (shapes.kind(id) != TokenKind::Comma)
      break;
  }
  for (TokenId value : own)
    if (value >= id && shapes.kind(value) == TokenKind::Value &&
        (shapes.kind(value + 1) == TokenKind::Colon || statement.kind == Statement::Kind::Label ||
         outline.name(statement) == "transform.named_sequence"))
      signature.typedValues.push_back({value, {readType(reader, value + 2, statement.endToken)}});
  return signature;
}

std::vector<Range> findTemplateHoles(const Outline &outline, llvm::ArrayRef<TokenId> tokens) {
  constexpr Offset kLongestHole = 120;
  std::vector<Range> holes;
  for (TokenId id : tokens) {
    Offset begin = outline.tokens[id].range.begin;
    if ((!holes.empty() && begin < holes.back().end) ||
        !llvm::StringRef("$@{").contains(outline.file.text()[begin]))
      continue;
    if (std::optional<Range> hole = findPlaceholder(outline, {begin, begin + kLongestHole});
        hole && hole->begin == begin)
      holes.push_back(*hole);
  }
  return holes;
}

} // namespace tlsp
