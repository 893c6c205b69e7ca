#pragma once

#include "core/source/SourceFile.h"
#include "core/syntax/Lexer.h"

#include <limits>
#include <optional>
#include <span>

namespace tlsp {

using StatementId = std::uint32_t;
using RegionId = std::uint32_t;
using TokenId = std::uint32_t;
inline constexpr std::uint32_t kNoId = std::numeric_limits<std::uint32_t>::max();

/// One op, block label or alias definition, or text that should be one.
struct Statement {
  enum class Kind : std::uint8_t {
    Op,
    /// `^bb0(%a: T):`
    Label,
    /// `#name = ...` or `!name = ...`
    Alias,
    Metadata,
  };
  Kind kind = Kind::Op;
  Range range;
  /// Its tokens are [firstToken, endToken), those of its regions among them.
  TokenId firstToken = 0;
  TokenId endToken = 0;
  /// The op, label or alias name; kNoId when none is typed yet. Result names lie before it.
  TokenId nameToken = kNoId;
  /// kNoId at the top level.
  RegionId parent = kNoId;
  /// The first bracket, other than a region's, that it leaves open; else kNoId.
  TokenId openBracket = kNoId;
  std::vector<RegionId> regions;

  bool operator==(const Statement &) const = default;
};

/// Braces that hold statements, as opposed to attributes.
struct Region {
  /// From its opening brace to its closing one, or to its last token when that is missing.
  Range range;
  TokenId firstToken = 0;
  TokenId endToken = 0;
  bool closed = false;
  StatementId owner = kNoId;
  std::vector<StatementId> statements;
  /// Whether every brace in it has a partner, its own too.
  bool balanced = false;
  /// How deep brackets nest in it, its own counted, and the first token at that depth.
  std::uint32_t depth = 0;
  TokenId deepestToken = 0;
  /// Whether it lies in a transform op, where ops may be written without their dialect.
  bool inScript = false;

  bool operator==(const Region &) const = default;
};

/// The text between two rulers; see Sections.h.
struct Section {
  Range range;
  std::vector<StatementId> statements;

  bool operator==(const Section &) const = default;
};

/// How many bytes at each end of a text some edits have left alone. They do not overlap.
struct Unchanged {
  Offset head = 0;
  Offset tail = 0;
};

/// The statements of any text, found without knowing the syntax of any op. Building one never
/// fails: indentation decides where an unclosed bracket ends. Statements are in source order,
/// parents first, and there is at least one section.
class Outline {
public:
  /// Outlines the whole file.
  explicit Outline(SourceFile source);
  /// Outlines one part of it as one section, as if the `omitted` ranges, which are in order, were
  /// blank.
  Outline(SourceFile source, Range part, std::span<const Range> omitted = {});
  /// The same as outlining the whole file, but faster for having the outline of an earlier text.
  Outline(SourceFile source, const Outline &earlier, Unchanged unchanged);

  SourceFile file;
  std::vector<Token> tokens;
  std::vector<Range> comments;
  std::vector<Statement> statements;
  std::vector<Region> regions;
  std::vector<Section> sections;
  /// Where `--split-input-file` on the RUN line cuts the file.
  std::vector<Range> splitMarkers;

  /// How deep brackets of any kind nest, and the first token at that depth.
  std::uint32_t depth = 0;
  TokenId deepestToken = 0;

  std::string_view text(const Token &token) const { return file.slice(token.range); }
  /// The statement's name without quotes; empty if it has none.
  std::string_view name(const Statement &statement) const;
  /// The range of its name, or of all of it if it has none.
  Range nameRange(const Statement &statement) const;
  /// Its tokens, less those between the braces of its regions.
  std::vector<TokenId> ownTokens(const Statement &statement) const;
  /// The statement whose region holds this one, or null.
  const Statement *parentOf(const Statement &statement) const;

  /// The token that holds `offset`, or else the one that ends there.
  std::optional<TokenId> tokenAt(Offset offset) const;
  /// The innermost statement that touches `offset`, or null.
  const Statement *statementAt(Offset offset) const;
  std::size_t sectionAt(Offset offset) const;
};

} // namespace tlsp
