#include "server/lsp/Catalogs.h"

#include <algorithm>

namespace tlsp::lsp {

Catalogs::Entry &Catalogs::entryFor(const Project &project) {
  constexpr std::size_t kMostKept = 4;
  Key key;
  key.settings.tablegenFiles = project.inputs.settings.tablegenFiles;
  key.settings.tablegenIncludes = project.inputs.settings.tablegenIncludes;
  key.settings.consumedOperands = project.inputs.settings.consumedOperands;
  for (const std::string &path : key.settings.tablegenFiles) {
    std::error_code missing;
    key.modified.push_back(std::filesystem::last_write_time(path, missing));
  }
  if (auto known = std::ranges::find(entries, key, &Entry::key); known != entries.end()) {
    entries.splice(entries.begin(), entries, known);
    return entries.front();
  }
  while (entries.size() >= kMostKept && entries.back().catalog)
    entries.pop_back();

  Entry &entry = entries.emplace_front(Entry{std::move(key)});
  entry.job = jobs.ask(projectOfSettings(entry.key.settings), CatalogQuery(),
                       [&entry](JobResult<Catalog> result) {
                         auto *answer = std::get_if<Catalog>(&result);
                         auto catalog = answer ? std::make_shared<const Catalog>(std::move(*answer))
                                               : std::make_shared<const Catalog>(builtinCatalog());
                         entry.catalog = catalog;
                         for (const auto &waiter : std::exchange(entry.waiters, {}))
                           if (!waiter.first.answered())
                             waiter.first.guard([&] { waiter.second(*catalog); });
                       });
  return entry;
}

void Catalogs::with(const Request &request, const Project &project, Callback callback) {
  Entry &entry = entryFor(project);
  if (std::shared_ptr<const Catalog> catalog = entry.catalog)
    callback(*catalog);
  else
    entry.waiters.emplace_back(request, std::move(callback));
}

std::shared_ptr<const Project> projectOfSettings(Settings settings) {
  return std::make_shared<Project>(
      Project{std::make_shared<Outline>(SourceFile()),
              {.files = {SourceFile()}, .settings = std::move(settings)}});
}

} // namespace tlsp::lsp
