#pragma once

#include "core/verify/Verification.h"

namespace tlsp::cli {

/// Where `--reproducer` writes. The folder is made when it is first needed.
class ReproducerFolder {
public:
  explicit ReproducerFolder(std::string folder) : folder(std::move(folder)) {}

  /// Returns the file's path. Throws `Failure`.
  std::string write(const std::string &script, const VerifiedFunction &function);

private:
  std::string folder;
  /// Two scripts, or two sections, may have a function of one name.
  std::map<std::string, unsigned> timesWritten;
};

} // namespace tlsp::cli
