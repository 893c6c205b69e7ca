#pragma once

#include "core/jobs/EventLoop.h"

#include <array>
#include <set>
#include <string>

namespace tlsp::lsp {

/// Notices changes on disk that no client reports: many watch no files, and the others miss what
/// lies behind a symbolic link or in a folder that they exclude.
class DiskPoller {
public:
  /// The files and folders that matter now.
  using Wanted = std::function<std::set<std::string>()>;
  using Changed = std::function<void(const std::string &path)>;

  DiskPoller(EventLoop &loop, Wanted wanted, Changed changed)
      : loop(loop), wanted(std::move(wanted)), changed(std::move(changed)) {}

  /// Starts to watch a file, or the `.mlir` files of a folder, for as long as it is wanted.
  void add(const std::string &path);
  /// Takes a change that is known already as seen.
  void noteChange(const std::string &path);

private:
  /// What tells two states of a file apart; zeros if it is missing.
  using Stamp = std::array<std::int64_t, 4>;
  /// By path.
  using Stamps = std::map<std::string, Stamp>;
  static Stamp stampOf(const std::string &path);
  static Stamps stampsUnder(const std::string &path);
  void poll();

  EventLoop &loop;
  Wanted wanted;
  Changed changed;
  std::map<std::string, Stamps> watched;
  Task timer;
};

} // namespace tlsp::lsp
