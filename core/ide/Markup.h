#pragma once

#include "core/source/SourceFile.h"

#include <functional>

namespace tlsp {

/// Formatted text that can be written as Markdown or plainly. What comes from a user's file stays
/// text in both.
class Markup {
public:
  /// These start a block, to which the calls below add.
  Markup &paragraph() { return add(Kind::Paragraph); }
  Markup &bullet() { return add(Kind::Bullet); }
  /// A new line within the block.
  Markup &newLine() { return add(Kind::NewLine); }

  Markup &text(std::string_view words) { return add(Kind::Text, words); }
  Markup &strong(std::string_view words) { return add(Kind::Strong, words); }
  Markup &code(std::string_view words) { return add(Kind::Code, words); }
  /// "line 12", or "model.mlir:12" if `file` is not `from`, leading there.
  Markup &lineLink(const SourceFile &file, Offset offset, const SourceFile &from);

  /// Blocks of their own.
  Markup &codeBlock(std::string_view lines) { return add(Kind::CodeBlock, lines); }
  /// Documentation that is Markdown already. Its images become links, so that nothing is loaded.
  Markup &markdown(std::string_view lines) { return add(Kind::Markdown, lines); }
  Markup &rule() { return add(Kind::Rule); }

  bool empty() const { return pieces.empty(); }
  /// `address` gives the target of a link to a line, counted from 1.
  std::string asMarkdown(
      const std::function<std::string(const SourceFile &, unsigned line)> &address = {}) const;
  std::string asPlainText() const;

private:
  enum class Kind : std::uint8_t {
    Text,
    Strong,
    Code,
    Link,
    NewLine,
    Bullet,
    Paragraph,
    CodeBlock,
    Markdown,
    Rule,
  };
  struct Piece {
    Kind kind;
    std::string words;
    /// For a link: an index into `targets`.
    std::size_t target = 0;
  };
  Markup &add(Kind kind, std::string_view words = {});
  std::string join(const std::function<std::string(const Piece &)> &write) const;

  std::vector<Piece> pieces;
  std::vector<std::pair<SourceFile, unsigned>> targets;
};

} // namespace tlsp
