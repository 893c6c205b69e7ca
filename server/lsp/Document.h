#pragma once

#include "core/ide/LatestAnalysis.h"
#include "core/syntax/Names.h"
#include "server/lsp/EditorSettings.h"

namespace tlsp::lsp {

/// An open document. Its outline and project are built when first asked for after a change; hold
/// their pointers to answer later about the text as it was.
class Document {
public:
  /// `source` has the document's absolute path, or none if it is no file.
  Document(std::string uri, SourceFile source, std::int64_t version, Overlay overlay);

  const std::string uri;
  std::int64_t version;

  const SourceFile &source() const { return text; }
  const std::string &path() const { return text.path(); }
  /// The file's name, or else the URI.
  std::string displayName() const {
    return path().empty() ? uri : path().substr(path().rfind('/') + 1);
  }
  const EditorSettings &settings() const { return editorSettings; }
  const std::shared_ptr<const Outline> &outline() const;
  const std::shared_ptr<const Project> &project() const;
  /// Valid until the next edit.
  const Names &names() const;
  /// The latest results, in the offsets of the current text.
  const LatestAnalysis &latest() const { return known; }
  LatestAnalysis &latest() { return known; }

  /// False for settings and TableGen files, which are open only so that their buffers are used.
  bool isMlir() const;
  bool dependsOn(const std::string &otherPath) const;

  void replace(Range range, std::string_view replacement);
  void configure(EditorSettings settings) { editorSettings = std::move(settings); }
  /// Forgets the project, since a file or a setting that it was made from has changed.
  void outdate();

private:
  /// Sealed only when it is outlined, so that a burst of edits pays for that once.
  mutable SourceFile text;
  Overlay overlay;
  EditorSettings editorSettings;
  LatestAnalysis known;
  /// Of an earlier text, if `unchanged` is set.
  mutable std::shared_ptr<const Outline> builtOutline;
  mutable std::optional<Unchanged> unchanged;
  mutable std::optional<Names> builtNames;
  mutable std::shared_ptr<const Project> builtProject;
};

} // namespace tlsp::lsp
