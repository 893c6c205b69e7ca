#pragma once

#include "core/findings/Finding.h"
#include "core/source/SourceFile.h"

#include <span>

namespace tlsp {

/// Text for MLIR's parser, made of pieces of one file and of our own, with the way back to the
/// file.
class Excerpt {
public:
  /// `fills` are the values of a template's placeholders, in text order. `copy` puts them in, and
  /// they must last as long as it is called.
  Excerpt(FileId file, SourceFile source, std::span<const TextEdit> fills = {})
      : fileId(file), source(std::move(source)), fills(fills) {}

  /// Copies from the file. A lone CR and a byte order mark, which MLIR cannot read, become blanks.
  void copy(Range range);
  /// Adds our own text, all of which leads back to `anchor`.
  void insert(std::string_view text, Offset anchor);
  /// Adds only the line breaks of `range`, so that later lines keep their numbers.
  void skip(Range range);

  FileId file() const { return fileId; }
  /// A zero byte follows it.
  std::string_view text() const { return isWholeFile ? source.text() : buffer; }
  Offset toSource(Offset offset) const;
  /// Whether the byte at `offset` is the author's.
  bool isCopied(Offset offset) const;
  /// For a line and a byte column that count from 1, as in MLIR's locations.
  Offset offsetOf(unsigned line, unsigned column) const;

private:
  struct Piece {
    Offset origin;
    bool copied;
    /// Of the placeholder, if the piece is its value.
    Offset filledSize = 0;
    Offset begin = 0;
  };
  void copyAsWritten(Range range);
  /// Starts a piece, and gives the text to add it to.
  std::string &start(Piece piece);
  const Piece &pieceAt(Offset offset) const;

  FileId fileId;
  SourceFile source;
  std::span<const TextEdit> fills;
  /// Then the file's own text serves, so that a model's weights are not copied.
  bool isWholeFile = false;
  std::string buffer;
  std::vector<Piece> pieces{{0, false}};
  mutable std::vector<Offset> lineStarts;
};

} // namespace tlsp
