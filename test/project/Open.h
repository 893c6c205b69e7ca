#pragma once

#include "core/project/Files.h"
#include "core/project/Project.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>

namespace tlsp::test {

/// Opens `main.mlir` in a scratch folder.
class ProjectTest : public testing::Test {
protected:
  Project open(const std::string &text, const Overrides &overrides = {},
               const Overlay &overlay = {}) const {
    return openAt("main.mlir", text, overrides, overlay);
  }

  Project openAt(const std::string &relative, const std::string &text,
                 const Overrides &overrides = {}, const Overlay &overlay = {}) const {
    SourceFile file(folder.write(relative, text), text);
    return openProject(std::make_shared<Outline>(file), overrides, overlay);
  }

  std::string at(const std::string &relative) const { return folder.path() / relative; }

  std::vector<std::string> names(const Project &project, const std::vector<FileId> &ids) const {
    std::vector<std::string> result;
    result.reserve(ids.size());
    for (FileId id : ids)
      result.push_back(std::filesystem::relative(project.inputs.files[id].path(), folder.path()));
    return result;
  }

  /// Empty if the payload is in the main file.
  std::string payloadOf(const Project &project) const {
    return project.inputs.payload ? names(project, {*project.inputs.payload}).front() : "";
  }

  /// Each as "severity <underlined text> message".
  static std::vector<std::string> problems(const Project &project) {
    std::vector<std::string> result;
    result.reserve(project.findings.size());
    for (const Finding &finding : project.findings)
      result.push_back(
          std::string(severityName(finding.severity)) + " <" +
          std::string(project.inputs.files.at(finding.span.file).slice(finding.span.range)) + "> " +
          finding.message);
    return result;
  }

  ScratchFolder folder;
};

} // namespace tlsp::test
