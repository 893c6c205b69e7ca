#include "server/lsp/DiskPoller.h"

#include "core/project/Files.h"

#include <algorithm>
#include <filesystem>
#include <sys/stat.h>

namespace tlsp::lsp {

static constexpr std::chrono::milliseconds kPollInterval{1000};
/// The pause is at least this many times as long as a look at the files took.
static constexpr int kPausePerWork = 50;

DiskPoller::Stamp DiskPoller::stampOf(const std::string &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return {};
  // Unlike the time of the last write, this one cannot be set back.
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size,
          static_cast<std::int64_t>(status.st_ino)};
}

DiskPoller::Stamps DiskPoller::stampsUnder(const std::string &path) {
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored))
    return {{path, stampOf(path)}};
  Stamps stamps;
  for (const std::string &file : mlirFilesIn(path))
    stamps[file] = stampOf(file);
  return stamps;
}

void DiskPoller::add(const std::string &path) {
  if (!watched.contains(path))
    watched[path] = stampsUnder(path);
  if (!timer)
    timer = loop.after(kPollInterval, [this] { poll(); });
}

void DiskPoller::noteChange(const std::string &path) {
  for (const std::string &entry : {path, folderOf(path)}) {
    auto found = watched.find(entry);
    if (found == watched.end() || (entry != path && !path.ends_with(".mlir")))
      continue;
    if (Stamp stamp = stampOf(path); entry == path || stamp != Stamp())
      found->second[path] = stamp;
    else
      found->second.erase(path);
  }
}

void DiskPoller::poll() {
  auto began = std::chrono::steady_clock::now();
  std::set<std::string> stillWanted = wanted();
  std::erase_if(watched, [&](const auto &entry) { return !stillWanted.contains(entry.first); });
  Stamps different;
  for (auto &[path, stamps] : watched) {
    Stamps fresh = stampsUnder(path);
    std::ranges::set_symmetric_difference(stamps, fresh, std::inserter(different, different.end()));
    stamps = std::move(fresh);
  }
  auto pause = std::chrono::ceil<std::chrono::milliseconds>(
      (std::chrono::steady_clock::now() - began) * kPausePerWork);
  timer =
      watched.empty() ? nullptr : loop.after(std::max(kPollInterval, pause), [this] { poll(); });
  for (const auto &[path, stamp] : different)
    changed(path);
}

} // namespace tlsp::lsp
