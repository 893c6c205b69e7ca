#pragma once

#include "core/tune/Tuner.h"
#include "server/lsp/Document.h"
#include "server/lsp/WorkDone.h"

#include <deque>

namespace tlsp::lsp {

class Session;

/// Executes payloads when the user asks: one piece of work at a time, so that none disturbs the
/// timing of another, and in processes of its own, so that no analysis or preview waits for it.
class Executions {
public:
  enum class Kind : std::uint8_t { Verify, Benchmark, Tune };

  /// What the last piece of work on a document came to.
  struct Result {
    Kind kind;
    /// It is out of date once the document has another.
    ProjectRef project;
    /// For a lens: "20× faster, same numbers".
    std::string summary = {};
    /// A line for each function.
    std::vector<std::string> details = {};
    bool isGood = false;
  };
  /// A search, while it goes on and afterwards.
  struct Search {
    ProjectRef project;
    Choices choices;
    Tuning tuning = {};
    bool isRunning = true;
  };

  Executions(Session &session, Toolchain toolchain);

  /// Replaces the document's earlier work. The request, if there is one, is answered at the end.
  void start(Document &document, Kind kind, std::optional<Request> request,
             std::size_t trials = kDefaultTrials);
  /// Ends the work that an edit has outdated. Call it for each change of a document's analysis.
  void follow(const Document &document, bool isClosed);
  void cancelProgress(const Json &token);
  void stop();

  bool hasWorkOn(const Document &document) const;
  /// Both are null if there is none.
  const Result *resultOf(const Document &document) const;
  const Search *searchOf(const Document &document) const;

  /// Hear of a search whenever it changes, and of a result that the user waits for.
  std::function<void(const Document &, const Search &)> onSearch;
  std::function<void(const Document &, const Result &)> onResult;

private:
  struct Work;
  void startNext();
  void cancel(const std::function<bool(const Work &)> &matches, const std::string &why);
  void close(Work &work);
  void finish(JobResult<Result> result);
  Async<JobResult<Result>> execute(Work &work);
  Async<JobResult<Result>> search(Work &work);

  Session &session;
  const Toolchain toolchain;
  /// These start with the first piece of work.
  std::optional<JobRunner> jobs;
  std::optional<Executor> executor;
  /// By URI.
  std::map<std::string, Result> results;
  std::map<std::string, Search> searches;
  /// The first is under way.
  std::deque<std::shared_ptr<Work>> queue;
  std::uint64_t started = 0;
};

const char *nameOf(Executions::Kind kind);

} // namespace tlsp::lsp
