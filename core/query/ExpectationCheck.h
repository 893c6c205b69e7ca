#pragma once

#include "core/project/Expectations.h"
#include "core/project/Project.h"
#include "core/query/Analysis.h"

namespace tlsp {

/// Holds findings and MLIR's own diagnostics against the `expected-*` comments of a project's
/// files.
class ExpectationCheck {
public:
  explicit ExpectationCheck(const Project &project) : project(project) {}

  /// `section` is the one that the finding comes from, or null if that is not known.
  bool isExpected(const Finding &finding, const SectionAnalysis *section);
  /// Whether the section is meant to be rejected before it runs. The author's tool then stops at
  /// the expected error, and may never see the others that we find.
  bool isBrokenOnPurpose(const SectionAnalysis &section);
  /// Adds what would fail the section under `--verify-diagnostics`, apart from its errors.
  void addMismatches(const SectionAnalysis &section, std::vector<Finding> &findings);

private:
  struct FileExpectations {
    std::shared_ptr<const Outline> outline;
    std::vector<Expectation> all;
  };
  const FileExpectations &of(FileId file);
  bool isAbout(const Expectation &expectation, const MlirDiagnostic &said) const;
  /// The first that accepts it, which is the one that MLIR ticks off; or null.
  const Expectation *match(const MlirDiagnostic &said, const SectionAnalysis *section = nullptr);
  bool expectsAllErrors(const SectionAnalysis &section);
  Finding describeMissing(const Expectation &expectation, const SectionAnalysis &section) const;

  const Project &project;
  std::map<FileId, FileExpectations> byFile;
};

} // namespace tlsp
