#pragma once

#include "core/ide/completion/Completion.h"
#include "core/ide/completion/Cursor.h"
#include "core/syntax/TokenReader.h"

/// What the parts of completion share. Each `add` function appends to the site's draft.
namespace tlsp {

struct CompletionSite {
  const FileView &view;
  const LinkedFiles &linked;
  const Catalog &catalog;
  Cursor cursor;
  TokenReader lexed;
  CompletionDraft draft = {};

  const Outline &outline() const { return view.outline(); }
  /// The part of the replaced word that lies before the cursor.
  std::string_view prefix() const {
    return view.source().slice({draft.replaced.begin, cursor.offset});
  }
  std::string_view opName() const {
    return cursor.statement ? outline().name(*cursor.statement) : std::string_view();
  }
  /// The innermost open bracket, or kNoId.
  TokenId bracket() const { return cursor.open.empty() ? kNoId : cursor.open.back(); }
  void add(Completion item) { draft.items.push_back(std::move(item)); }
};

/// An item's documentation from plain words or from Markdown; empty if they are.
Markup textDocumentation(std::string_view words);
Markup markdownDocumentation(std::string_view lines);

/// Whether to list one of so many values. A long list is cut to those that match what is typed.
bool fitsInList(CompletionSite &site, std::string_view name, std::size_t candidates,
                std::size_t listed);

// CompleteHandles.cpp

struct LiveHandle {
  std::string name;
  /// Empty if unknown.
  std::string type;
  HandleKind kind = HandleKind::Op;
  /// The names that its ops can have; empty if unknown.
  std::vector<std::string> opNames;
  /// What it held in the run, such as "2 × linalg.generic"; may be empty.
  std::string holds;
  bool wasEmpty = false;
};

/// The handles that are alive at the cursor, nearest first.
std::vector<LiveHandle> liveHandles(const CompletionSite &site);
/// 0 if the handle cannot be this operand; the higher, the better it fits. `op` may be null.
int fitOf(const LiveHandle &handle, const OpInfo *op, const ValueInfo &operand);
void addHandles(CompletionSite &site);
/// After the colon of a transform op: all its types at once.
void addTrailingTypes(CompletionSite &site);

// CompleteOps.cpp

void addOpNames(CompletionSite &site);
/// The name of an op in generic form.
void addQuotedOpNames(CompletionSite &site);
/// Op names as strings, those in the payload at this point first.
void addPayloadOpNames(CompletionSite &site);

// CompleteAttributes.cpp

/// Makes the name in the string at the cursor what an item replaces.
void replaceInString(CompletionSite &site);
/// These return whether the cursor is in their kind of place.
bool addStringContents(CompletionSite &site);
bool addDictionaryEntries(CompletionSite &site);

// CompleteTypes.cpp

/// Aliases and dialect types after `!`, or aliases and dialect attributes after `#`.
std::vector<Completion> namesAfterSigil(const CompletionSite &site, char sigil);
/// Returns whether the cursor follows the dimensions of a shape.
bool addElementTypes(CompletionSite &site);
const std::vector<Completion> &builtinTypes();
std::vector<Completion> builtinAttributes();

} // namespace tlsp
