#pragma once

#include "core/jobs/JobRunner.h"
#include "server/lsp/Document.h"

namespace tlsp::lsp {

/// One analysis of one version of a document, exactly as the jobs gave it.
struct Outcome {
  std::int64_t version = 0;
  std::shared_ptr<const Project> project;
  Analysis analysis;
};

/// Where the analysis of a document stands.
struct Progress {
  enum class State : std::uint8_t { Analysing, Running, Idle };
  State state = State::Analysing;
  /// Grows with each analysis.
  std::uint64_t run = 0;
  /// Null until the static analysis is done.
  std::shared_ptr<const Outcome> outcome;
};

/// Keeps each open document analysed: static findings at once, then a run when typing pauses.
class Scheduler {
public:
  using Listener = std::function<void(const Document &, const Progress &)>;
  enum class Cause : std::uint8_t {
    /// Typing, here or in a file that this one uses.
    Edit,
    /// Opening, a change on disk or a new setting.
    Load,
  };

  Scheduler(EventLoop &loop, JobRunner &jobs) : loop(loop), jobs(jobs) {}

  /// Drops the work under way and starts anew. A burst of calls starts one job.
  void restart(Document &document, Cause cause);
  /// Runs the script now if it has not run, unless the settings forbid runs.
  void demandRun(Document &document);
  /// Ends the pause before a run that is to come.
  void hurry(Document &document);
  /// The next run is to print this on its way.
  void expectPreview(const Document &document, RenderRequest request);
  void forget(const Document &document);
  /// Drops all work for good, and tells no listener.
  void stop();
  /// Calls the waiters that must see the text as it is now. Call it before each edit.
  void beforeEdit(Document &document);

  /// Listeners hear of each new outcome and state, in the order in which they were added.
  void listen(Listener listener) { listeners.push_back(std::move(listener)); }

  /// Calls back when the static facts of the current text are in `Document::latest`, which may
  /// be at once. If an edit comes first it calls back just before that, with what is known, so
  /// offsets taken when the request came stay valid.
  void whenAnalysed(const Request &request, Document &document, std::function<void()> callback);
  /// The same for the trace, but it waits a few seconds at most, and not for a run that has taken
  /// longer already.
  void whenTraced(const Request &request, Document &document, std::function<void()> callback);
  /// Calls back when the latest version has run, however many edits come first. With `demandsRun`
  /// it runs even if the settings would wait for a save.
  void whenSettled(const Request &request, Document &document,
                   std::function<void(std::shared_ptr<const Outcome>)> callback,
                   bool demandsRun = true);

private:
  enum class Need : std::uint8_t { Facts, Trace, Settled };
  struct Waiter {
    Need need;
    Request request;
    std::function<void()> callback;
    bool demandsRun = false;
  };
  struct Work {
    Progress progress;
    /// Whether the script is to run, and whether the pause before that is over.
    bool wantsRun = false;
    bool due = false;
    std::chrono::steady_clock::time_point runBegan;
    Task analysis;
    Task run;
    Task pause;
    /// Whether the last text could be run. If so, a run that is due starts beside the analysis.
    bool wasRunnable = false;
    /// Of a run that has ended before the static analysis.
    std::optional<Outcome> early;
    std::optional<RenderRequest> preview;
    /// Their requests own them.
    std::vector<std::weak_ptr<Waiter>> waiters;
  };

  Task analyse(Document &document, bool run);
  void receive(Document &document, Outcome outcome, bool ran);
  void advance(Document &document);
  void announce(const Document &document);
  std::weak_ptr<Waiter> wait(Document &document, Waiter waiter);
  void wake(Document &document, Need upTo);

  EventLoop &loop;
  JobRunner &jobs;
  std::map<const Document *, Work> works;
  std::vector<Listener> listeners;
  std::uint64_t runs = 0;
  bool stopped = false;
};

} // namespace tlsp::lsp
