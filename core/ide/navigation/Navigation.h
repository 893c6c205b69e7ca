#pragma once

#include "core/ide/navigation/FileIndex.h"
#include "core/project/WrittenLocations.h"

namespace tlsp {

/// One mention of a name, in some file.
struct Occurrence {
  enum class Role : std::uint8_t {
    Use,
    /// A named sequence without a body.
    Declaration,
    Definition,
  };
  IndexedFilePtr file;
  TokenId token = 0;
  Role role = Role::Use;

  Range range() const { return file->outline().tokens[token].range; }
  StatementId statement() const { return file->names.statementOf(token); }
};

/// The named sequence of this name that has a body, or null.
const Definition *findSequence(const IndexedFile &file, std::string_view name);

/// The name at `offset`. The op name of a function or a sequence stands for its symbol.
std::optional<Mention> subjectAt(const IndexedFile &file, Offset offset);

/// Whether other files can share the name: a named sequence, or a symbol that is not defined here.
bool mayCrossFiles(const IndexedFile &file, const Mention &mention);

/// What one section of a file means by a name that other files can share: one named sequence with
/// its uses, or the uses that lack a definition.
struct SequenceMentions {
  std::size_t section = 0;
  bool hasBody = false;
  /// In text order, and never empty.
  std::vector<Occurrence> occurrences;
};
std::vector<SequenceMentions> findSequenceMentions(const IndexedFilePtr &file,
                                                   std::string_view name);

/// `mention` lies in the first of the linked files. A declaration leads on to the body in another
/// file, if one has it.
std::optional<Occurrence> findDefinition(const LinkedFiles &linked, const Mention &mention);
/// In its own file, in text order. `%loops#1` gives the uses of that result alone, unless
/// `wholeGroup`.
std::vector<Occurrence> findOccurrences(const IndexedFilePtr &home, const Mention &mention,
                                        bool wholeGroup = false);

/// The places in the trailing location of the op whose name is at `offset`, aliases followed.
std::vector<WrittenPlace> findOrigins(const IndexedFile &file, Offset offset);

} // namespace tlsp
