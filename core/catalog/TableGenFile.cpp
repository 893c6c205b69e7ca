#include "core/catalog/TableGenFile.h"

#include "core/catalog/TableGenRecords.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TableGen/Parser.h"
#include "llvm/TableGen/Record.h"

namespace tlsp {
namespace {

/// Keeps TableGen from waiting on a pipe, and from following an include cycle for ever.
class BoundedFiles : public llvm::vfs::ProxyFileSystem {
public:
  BoundedFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override {
    llvm::ErrorOr<llvm::vfs::Status> found = status(path);
    if (!found)
      return found.getError();
    if (!found->isRegularFile())
      return std::make_error_code(found->isDirectory() ? std::errc::is_a_directory
                                                       : std::errc::invalid_argument);
    if (++opened > kMostIncludes)
      return std::make_error_code(std::errc::too_many_files_open);
    return ProxyFileSystem::openFileForRead(path);
  }

  bool exhausted() const { return opened > kMostIncludes; }

private:
  static constexpr unsigned kMostIncludes = 4000;
  unsigned opened = 0;
};

/// TableGen ends the process after some errors, so the first one leaves the parser at once.
void leaveAtError(const llvm::SMDiagnostic &diagnostic, void *error) {
  if (diagnostic.getKind() != llvm::SourceMgr::DK_Error)
    return;
  *static_cast<std::string *>(error) = llvm::formatv(
      "{0}:{1}: {2}", diagnostic.getFilename(), diagnostic.getLineNo(), diagnostic.getMessage());
  llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

} // namespace

TableGenFile readTableGenFile(const std::string &path, std::vector<std::string> includeDirs) {
  TableGenFile result;
  auto files = llvm::makeIntrusiveRefCnt<BoundedFiles>();
  auto buffer = files->getBufferForFile(path);
  if (!buffer) {
    result.error = buffer.getError().message();
    return result;
  }
  llvm::SourceMgr sources(files);
  sources.AddNewSourceBuffer(std::move(*buffer), {});
  includeDirs.push_back(llvm::sys::path::parent_path(path).str());
  sources.setIncludeDirs(includeDirs);
  sources.setDiagHandler(leaveAtError, &result.error);

  llvm::RecordKeeper records;
  bool failed = true;
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely([&] {
    if (llvm::TableGenParseFile(sources, records))
      return;
    result.catalog = catalogOfRecords(records);
    failed = false;
  });
  llvm::CrashRecoveryContext::Disable();

  if (files->exhausted())
    result.error = "its includes do not end; guard each file with #ifndef";
  else if (failed && result.error.empty())
    result.error = "TableGen crashed on it; a class that uses itself without end does that";
  for (unsigned id = 2; id <= sources.getNumBuffers(); ++id)
    result.included.push_back(sources.getMemoryBuffer(id)->getBufferIdentifier().str());
  return result;
}

} // namespace tlsp
