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

/// These would start a heading, a list or a rule at the start of a line.
bool startsBlock(llvm::StringRef before, char c) {
  before = before.ltrim();
  if (c == '.' || c == ')')
    return !before.empty() && llvm::all_of(before, llvm::isDigit);
  return before.empty() && llvm::StringRef("#+-=").contains(c);
}

std::string escaped(const std::string &words) {
  std::string result;
  for (std::size_t at = 0; at < words.size(); ++at) {
    char c = words[at];
    bool insideWord = at > 0 && llvm::isAlnum(words[at - 1]) && llvm::isAlnum(words[at + 1]);
    // A link that follows a `!` is an image.
    if (llvm::StringRef("\\`*[]<>&~$|").contains(c) || (c == '_' && !insideWord) ||
        (c == '!' && at + 1 == words.size()) || startsBlock({words.data(), at}, c))
      result += '\\';
    result += c;
  }
  return onOneLine(result);
}

/// A zero-width space breaks the syntax of an image, and unlike a backslash does not show in code.
/// So this need not agree with the editor on what is code.
std::string withoutImages(llvm::StringRef markdown) {
  std::string result;
  for (; !markdown.empty(); markdown = markdown.drop_front()) {
    result += markdown.front();
    if (markdown.starts_with("![") || markdown.starts_with_insensitive("<img"))
      result += "\u200B";
  }
  return result;
}

/// An address that cannot end its link early.
std::string asDestination(const std::string &address) {
  std::string result;
  for (char c : address)
    result += llvm::StringRef("()<>\\ ").contains(c) ? "%" + llvm::toHex(llvm::StringRef(&c, 1))
                                                     : std::string(1, c);
  return result;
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
      return "[" + escaped(piece.words) + "](" + asDestination(address(file, line)) + ")";
    }
    case Kind::NewLine:
      return "  \n";
    case Kind::CodeBlock: {
      std::string fence = fenceFor(piece.words, 3);
      return fence + "mlir\n" + piece.words + "\n" + fence;
    }
    case Kind::Markdown:
      return withoutImages(piece.words);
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
