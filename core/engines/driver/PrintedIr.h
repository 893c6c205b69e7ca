#pragma once

#include "core/engines/driver/Invocation.h"
#include "core/trace/RunRequest.h"

/// Reads what a driver prints. Its dialects may be any, so this works on tokens. No op can be told
/// from another of the same name and location, and all such get the same id.
namespace tlsp {

/// Ops in generic form, without regions and with their locations.
std::vector<PayloadItem> readItems(const Invocation &invocation, llvm::StringRef text);

/// A list of attributes or types, as `emit_param_as_remark` gives it.
std::vector<PayloadItem> readParameters(llvm::StringRef text, HandleKind kind);

/// Takes the locations and the probes out of printed IR; without `keepsScripts`, the scripts too.
RenderedPayload readPayload(const Invocation &invocation, llvm::StringRef text,
                            llvm::StringRef mark, bool keepsScripts);

} // namespace tlsp
