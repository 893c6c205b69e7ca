#include "server/lsp/Document.h"

namespace tlsp::lsp {

Document::Document(std::string uri, SourceFile source, std::int64_t version, Overlay overlay)
    : uri(std::move(uri)), version(version), text(std::move(source)), overlay(std::move(overlay)) {
  known.edit({{}, text.size()}, text);
}

const std::shared_ptr<const Outline> &Document::outline() const {
  text = text.forJobs();
  if (!builtOutline)
    builtOutline = std::make_shared<Outline>(text);
  else if (unchanged)
    builtOutline = std::make_shared<Outline>(text, *builtOutline, *unchanged);
  unchanged.reset();
  return builtOutline;
}

const std::shared_ptr<const Project> &Document::project() const {
  if (!builtProject)
    builtProject =
        std::make_shared<Project>(openProject(outline(), editorSettings.overrides, overlay));
  return builtProject;
}

const Names &Document::names() const {
  return builtNames ? *builtNames : builtNames.emplace(*outline());
}

bool Document::isMlir() const { return !path().ends_with(".json") && !path().ends_with(".td"); }

bool Document::dependsOn(const std::string &otherPath) const {
  // A project that is not built yet will read the new text anyway.
  return builtProject && !otherPath.empty() && otherPath != path() &&
         builtProject->dependsOn(otherPath);
}

void Document::replace(Range range, std::string_view replacement) {
  // Some clients send whole lines or the whole text; what they leave as it was keeps its results.
  Splice splice = spliceBetween(text.slice(range), replacement);
  splice.range = {splice.range.begin + range.begin, splice.range.end + range.begin};
  Unchanged kept = unchanged.value_or(Unchanged{text.size(), text.size()});
  unchanged = {std::min(kept.head, splice.range.begin),
               std::min(kept.tail, text.size() - splice.range.end)};
  std::string edited;
  edited.reserve(text.size() - range.size() + replacement.size());
  edited.append(text.text(), 0, range.begin).append(replacement).append(text.text(), range.end);
  text = SourceFile(path(), std::move(edited));
  known.edit(splice, text);
  builtNames.reset();
  builtProject = nullptr;
}

void Document::outdate() {
  builtProject = nullptr;
  known.outdate();
}

} // namespace tlsp::lsp
