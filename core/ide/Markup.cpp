#include "core/ide/Markup.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <algorithm>

namespace tlsp {
namespace {

std::string onOneLine(std::string words) {
  std::ranges::replace_if(words, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return words;
}

std::string escaped(const std::string &words) {
  std::string result;
  for (std::size_t at = 0; at < words.size(); ++at) {
    bool insideWord = at > 0 && llvm::isAlnum(words[at - 1]) && llvm::isAlnum(words[at + 1]);
    if (llvm::StringRef("\\`*[]<>&~$|").contains(words[at]) || (words[at] == '_' && !insideWord))
      result += '\\';
    result += words[at];
  }
  return onOneLine(result);
}

/// More backticks than `words` has in a row.
std::string fenceFor(const std::string &words, std::size_t least) {
  std::size_t run = 0;
  for (char character : words) {
    run = character == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

} // namespace

Markup &Markup::add(Kind kind, std::string_view words) {
  pieces.push_back({kind, std::string(words)});
  return *this;
}

Markup &Markup::lineLink(const SourceFile &file, Offset offset, const SourceFile &from) {
  unsigned line = file.lineOf(offset) + 1;
  std::string label =
      file.path() == from.path() ? "line " : llvm::sys::path::filename(file.path()).str() + ":";
  pieces.push_back({Kind::Link, label + std::to_string(line), targets.size()});
  targets.emplace_back(file, line);
  return *this;
}

std::string Markup::join(const std::function<std::string(const Piece &)> &write) const {
  std::string result;
  Kind block = Kind::Paragraph;
  for (const Piece &piece : pieces) {
    if (piece.kind >= Kind::Bullet) {
      if (!result.empty())
        result += piece.kind == Kind::Bullet && block == Kind::Bullet ? "\n" : "\n\n";
      block = piece.kind;
    }
    result += piece.kind == Kind::Bullet ? "- " : write(piece);
    if (piece.kind == Kind::NewLine && block == Kind::Bullet)
      result += "  ";
  }
  return result;
}

std::string
Markup::asMarkdown(const std::function<std::string(const SourceFile &, unsigned)> &address) const {
  return join([&](const Piece &piece) -> std::string {
    switch (piece.kind) {
    case Kind::Strong:
      return "**" + escaped(piece.words) + "**";
    case Kind::Code: {
      std::string fence = fenceFor(piece.words, 1);
      std::string pad = fence.size() > 1 || piece.words.empty() ? " " : "";
      return fence + pad + onOneLine(piece.words) + pad + fence;
    }
    case Kind::Link: {
      const auto &[file, line] = targets[piece.target];
      return "[" + escaped(piece.words) + "](" + address(file, line) + ")";
    }
    case Kind::NewLine:
      return "  \n";
    case Kind::CodeBlock: {
      std::string fence = fenceFor(piece.words, 3);
      return fence + "mlir\n" + piece.words + "\n" + fence;
    }
    case Kind::Markdown:
      return piece.words;
    case Kind::Rule:
      return "---";
    default:
      return escaped(piece.words);
    }
  });
}

std::string Markup::asPlainText() const {
  return join([](const Piece &piece) -> std::string {
    if (piece.kind == Kind::NewLine)
      return "\n";
    return piece.kind == Kind::Rule ? "---" : piece.words;
  });
}

} // namespace tlsp
