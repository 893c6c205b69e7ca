#pragma once

#include "core/project/RunLines.h"

/// A script often names no payload, while a payload's RUN line names the script.
namespace tlsp {

/// Whether the file holds a script and nothing to run it on. Private symbols are the script's own.
bool lacksPayload(const Outline &script);

/// The script's folder and the one above it.
std::vector<std::string> payloadFolders(const std::string &scriptPath);

/// The script itself, and the files of those folders whose first lines mention it. It is asked on
/// every edit, so it reads a bounded part of a bounded number of files.
std::vector<std::string> filesNaming(const std::string &scriptPath);

/// The RUN lines of these files that run the script on another file, as settings for the script:
/// one for each payload, those that can be reproduced first.
std::vector<RunLineSettings> findPayloads(const Outline &script,
                                          const std::vector<std::string> &files,
                                          RunLineReading reading, const Overlay &overlay);

/// Says that the first is taken, with a fix for each of the others.
Finding offerOtherPayloads(const Outline &script, const std::vector<RunLineSettings> &found);

/// Makes a warning of a failure that the built-in engine met in another program's place.
void doubtBorrowedRun(Finding &finding, const Inputs &inputs);

} // namespace tlsp
