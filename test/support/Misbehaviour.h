#pragma once

#include <functional>
#include <string>

namespace tlsp::test {

/// The path of the pass plugin in test/plugin.
std::string misbehavingPlugin();
/// Two lines of a script, which have that plugin's pass do a deed. Their handles are named after
/// `name`, which must differ within one script.
std::string misbehave(const std::string &deed, const std::string &target = "none",
                      const std::string &name = "done");

/// Calls `work` on a thread where a system call fails with `error`, as it then does in the
/// processes that `work` starts. An `error` of 0 kills the caller instead.
void withFailingCall(int systemCall, int error, const std::function<void()> &work);
/// The same, for a kernel that was built without seccomp.
void withoutSeccomp(const std::function<void()> &work);

} // namespace tlsp::test
