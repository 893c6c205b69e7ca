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
  /// Shows what executing the payload has found, for as long as the document has this project.
  void showExecuted(const Document &document, const std::shared_ptr<const Project> &project,
                    std::vector<Finding> findings);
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
  struct Executed {
    std::shared_ptr<const Project> project;
    std::vector<Finding> findings;
  };
  static Report nextReport(const Report &last, const Document &document, const Progress &progress);
  std::string uriOf(const PlacedFinding &placed) const;
  void addExecuted(Report &report, const Document &document);
  /// The document, and the other files that it had or has findings in.
  void publishAll(const Document &document, std::set<std::string> others);
  void publish(const std::string &uri);

  Connection &rpc;
  const Converter &convert;
  Workspace &workspace;
  /// By owner.
  std::map<std::string, Report> reports;
  /// By owner too.
  std::map<std::string, Executed> executed;
};

} // namespace tlsp::lsp
