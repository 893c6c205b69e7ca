#pragma once

#include "core/project/Project.h"
#include "core/query/Analysis.h"
#include "core/verify/Verification.h"
#include "server/cli/Console.h"

#include <set>

namespace tlsp::cli {

/// A range in a file, under the path that the report gives it.
struct Place {
  std::string path;
  SourceFile source;
  Range range;
  /// If the place is one that a `loc(...)` names.
  std::optional<Origin> origin = {};

  /// Both count from 1, the column in Unicode characters.
  LineColumn at(Offset offset) const;
  LineColumn start() const;
  LineColumn end() const;
};

/// The main file has the path that the user gave.
Place placeOf(const Project &project, Span span);
/// "line 12", or "library.mlir:12".
std::string describeLine(const Project &project, Span span);

struct Reported {
  Finding finding;
  Place place;
  /// One for each of `finding.related`.
  std::vector<Place> related;

  /// Where the finding's op was generated, or null. Of several places, the first one that can be
  /// shown and lies in the working folder is the most likely to be the user's own.
  const Place *generator() const;
};

/// The note on a finding's own place, where the finding is shown at its generator.
inline constexpr const char *kGeneratedOp = "the generated op";

/// What became of the script in one section.
struct RunReport {
  Place section;
  /// See `placeOfRun`.
  Place place;
  RunSummary summary;
  std::string engine;
  /// With `--verify`.
  std::optional<std::vector<VerifiedFunction>> verified = {};
};

struct FileReport {
  std::string path;
  bool checked = false;
  std::vector<Reported> findings;
  std::vector<RunReport> runs = {};
};

/// The findings of several files, each under the file that it lies in, and only once.
class Report {
public:
  /// The paths as the user gave them.
  explicit Report(const std::vector<std::string> &paths = {});

  /// Returns those that no earlier file had.
  std::vector<Reported> add(const Project &project, std::vector<Finding> findings);
  /// `verification` is null without `--verify`.
  void addRuns(const Project &project, const Analysis &analysis, const Verification *verification);

  /// The files that were checked, then the libraries, payloads and project files with findings.
  std::vector<const FileReport *> files() const;
  std::size_t count(Severity severity) const;

private:
  FileReport &fileAt(const std::string &path);

  std::vector<FileReport> entries;
  std::map<std::string, std::size_t> byAbsolutePath;
  std::set<std::tuple<std::string, Range, std::string, std::string>> seen;
};

/// With source excerpts.
std::string asText(const Reported &reported, const Console &console);
/// Counts the scripts by what became of them, and says why those that did not run did not.
std::string summaryOfRuns(const Report &report, const Options &options);
/// The same for the functions that `--verify` has met.
std::string summaryOfVerification(const Report &report);
/// Mentions the fixes that `options` did not ask for.
std::string summaryOf(const Report &report, const Options &options, const Console &console);
/// A workflow command that GitHub Actions shows as an annotation, and one more at the generator.
std::string asGithubAnnotation(const Reported &reported);
std::string asJson(const Report &report);
/// `complaints` say what could not be checked or fixed.
std::string asSarif(const Report &report, const std::set<std::string> &complaints);

} // namespace tlsp::cli
