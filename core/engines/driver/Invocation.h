#pragma once

#include "core/engines/driver/DriverCall.h"
#include "core/ir/Program.h"

namespace tlsp {

/// Our own text, by the file that it goes into and in the order in which it is to stand there.
using Insertions = std::map<FileId, std::vector<TextEdit>>;

/// One run of the driver on a program's files, with the way from its locations back to them.
class Invocation {
public:
  Invocation(DriverHost &host, Program &program, std::uint32_t payloadSection, DriverCall call,
             const Insertions &insertions = {});

  /// No value for a place in none of our files.
  std::optional<Span> spanOf(llvm::StringRef path, unsigned line, unsigned column) const;
  /// With the author's paths in the place of those that the driver was given.
  std::string withOwnPaths(llvm::StringRef text) const;

  DriverOutput output;
  /// What it said on standard error, each diagnostic followed by its notes.
  std::vector<MlirDiagnostic> diagnostics;

private:
  void readDiagnostics();

  const Program &program;
  /// What the source index calls each text.
  std::map<FileId, std::string> bufferNames;
};

} // namespace tlsp
