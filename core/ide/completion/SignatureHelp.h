#pragma once

#include "core/ide/completion/Cursor.h"
#include "core/ide/navigation/FileIndex.h"

namespace tlsp {

/// The header of a named sequence or a function, as its author wrote it.
struct Header {
  struct Argument {
    /// In `text`.
    Range range;
    std::string type;
  };
  /// On one line, from the `@` to the result types.
  std::string text;
  std::vector<Argument> arguments;
  /// As written after the arrow; empty if there are none.
  std::string results;
  /// The comment lines above it.
  std::string comment;
};

/// The comment lines just above a statement, without their slashes.
std::string commentAbove(const SourceFile &file, const Statement &statement);

Header headerOf(const IndexedFile &file, const Definition &symbol);
/// That of what an include or a call refers to, in the first of the files.
std::optional<Header> calleeHeader(const LinkedFiles &linked, const Cursor &cursor);

struct Signature {
  struct Parameter {
    /// In `label`.
    Range range;
    std::string documentation;
  };
  std::string label;
  std::string documentation;
  std::vector<Parameter> parameters;
  std::optional<std::size_t> active;
};

/// Within the arguments of a call, the callee's header; elsewhere in a statement, its op's syntax.
std::optional<Signature> signatureAt(const LinkedFiles &linked, const Catalog &catalog,
                                     Offset offset);

/// One line on an attribute: what it holds, and its default.
std::string describeAttribute(const AttributeInfo &attribute);

} // namespace tlsp
