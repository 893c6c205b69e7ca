#pragma once

#include "server/lsp/Workspace.h"

#include <set>

namespace tlsp::lsp {

/// A finding with the project that its spans refer to.
struct PlacedFinding {
  Finding finding;
  std::shared_ptr<const Project> project;
  /// The document whose analysis found it.
  std::string owner;

  const SourceFile &file() const { return project->inputs.files.at(finding.span.file); }
};

/// Publishes findings for the files that they lie in. A library gets its own and its users'.
class Diagnostics {
public:
  Diagnostics(Connection &rpc, const Converter &convert, Workspace &workspace)
      : rpc(rpc), convert(convert), workspace(workspace) {}

  /// False for a client that does not announce related locations: they join the message.
  bool withRelated = true;

  /// Hears from the scheduler.
  void update(const Document &document, const Progress &progress);
  /// Those that fit the file's current text, without repeats.
  std::vector<const PlacedFinding *> findingsIn(const std::string &uri) const;
  Json encode(const PlacedFinding &placed) const;

private:
  struct Report {
    std::shared_ptr<const Outcome> outcome;
    std::vector<PlacedFinding> findings;
    /// Those of them that only a run finds.
    std::vector<Finding> ofRun = {};
    /// Where they were published. A file that is opened later may get another URI.
    std::set<std::string> uris = {};
  };
  static Report nextReport(const Report &last, const Document &document, const Progress &progress);
  std::string uriOf(const PlacedFinding &placed) const;
  void publish(const std::string &uri);

  Connection &rpc;
  const Converter &convert;
  Workspace &workspace;
  /// By owner.
  std::map<std::string, Report> reports;
};

} // namespace tlsp::lsp
