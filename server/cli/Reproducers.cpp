#include "server/cli/Reproducers.h"

#include "server/cli/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace tlsp::cli {

std::string ReproducerFolder::write(const std::string &script, const VerifiedFunction &function) {
  if (!function.reproducer->obstacle.empty())
    throw Failure("cannot write a reproducer for @" + function.name + ": " +
                  function.reproducer->obstacle);
  constexpr std::size_t kLongestName = 200;
  std::string name =
      (llvm::sys::path::stem(script) + "-" + function.name).str().substr(0, kLongestName);
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
  if (unsigned count = ++timesWritten[name]; count > 1)
    name += "." + std::to_string(count);
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, name + ".reproducer.mlir");

  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    throw Failure("cannot make the folder " + folder + ": " + error.message());
  if (llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
        stream << function.reproducer->text;
        return llvm::Error::success();
      }))
    throw Failure("cannot write " + llvm::toString(std::move(error)));
  return path.str().str();
}

} // namespace tlsp::cli
