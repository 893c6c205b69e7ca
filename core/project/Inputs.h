#pragma once

#include "core/project/DriverCommand.h"
#include "core/project/Settings.h"
#include "core/source/SourceFile.h"

namespace tlsp {

/// What the tool on a file's RUN line does that no setting says.
struct RunLineFacts {
  /// Whether our run is the line's, so that one which cannot start fails the test.
  bool isFollowed = false;
  /// Whether the line is visibly for another build of MLIR than upstream's.
  bool isForeign = false;
  /// `mlir-transform-opt` runs a copy of the script, which is no part of the payload.
  bool copiesScript = false;
  /// Its `--transform`: the entry point lies in a library, whatever this file holds.
  bool replacesScript = false;
  bool expensiveChecks = true;
  /// Whether the line was found by a search for the payload, so that no one has asked for its run.
  bool isBorrowed = false;
  bool operator==(const RunLineFacts &) const = default;
};

/// All the text and settings for analysing one file. Jobs get their text from here alone.
struct Inputs {
  /// Indexed by FileId; the first is the file being analysed.
  std::vector<SourceFile> files;
  /// A separate payload, as text or bytecode.
  std::optional<FileId> payload = {};
  std::vector<FileId> libraries = {};
  /// Files beside the script that define a sequence which it includes and lacks. Never linked.
  std::vector<FileId> neighbours = {};
  Settings settings = {};
  RunLineFacts runLine = {};
  /// The script is run on each. Empty unless `payload` is split.
  std::vector<Range> payloadSections = {};
  /// Set if the user has named a driver, which then reads and runs the files in our place.
  std::optional<DriverCommand> driver = {};

  const SourceFile &main() const { return files[kMainFile]; }
};

} // namespace tlsp
