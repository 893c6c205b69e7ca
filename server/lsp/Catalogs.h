#pragma once

#include "core/jobs/JobRunner.h"
#include "server/lsp/Connection.h"

#include <filesystem>
#include <list>

namespace tlsp::lsp {

/// A project with no text, for a job that needs none of the files.
std::shared_ptr<const Project> projectOfSettings(Settings settings = {});

/// The op catalogs of the open documents. Documents whose settings teach the same ops share one.
class Catalogs {
public:
  using Callback = std::function<void(const Catalog &)>;

  explicit Catalogs(JobRunner &jobs) : jobs(jobs) {}

  /// Calls back with the project's catalog: at once, but for the first time that it is needed. It
  /// does not call back if the request is answered by then. If the job fails, it gives the built-in
  /// catalog.
  void with(const Request &request, const Project &project, Callback callback);

private:
  struct Key {
    Settings settings;
    /// Of each TableGen file.
    std::vector<std::filesystem::file_time_type> modified;
    bool operator==(const Key &) const = default;
  };
  struct Entry {
    Key key;
    std::shared_ptr<const Catalog> catalog = nullptr;
    Task job = nullptr;
    std::vector<std::pair<Request, Callback>> waiters = {};
  };
  Entry &entryFor(const Project &project);

  JobRunner &jobs;
  /// The most recent first.
  std::list<Entry> entries;
};

} // namespace tlsp::lsp
