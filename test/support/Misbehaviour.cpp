#include "test/support/Misbehaviour.h"

#include "test/support/Paths.h"

#include <future>
#include <seccomp.h>
#include <span>
#include <sys/prctl.h>

namespace tlsp::test {
namespace {

void withRule(std::uint32_t action, int systemCall, std::span<const scmp_arg_cmp> conditions,
              const std::function<void()> &work) {
  std::async(std::launch::async, [&] {
    std::unique_ptr<void, void (*)(void *)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
    if (seccomp_rule_add_array(filter.get(), action, systemCall, conditions.size(),
                               conditions.data()) != 0 ||
        seccomp_load(filter.get()) != 0)
      throw std::runtime_error("cannot make a system call fail");
    work();
  }).get();
}

} // namespace

std::string misbehavingPlugin() { return builtPath("test/misbehave.so"); }

std::string misbehave(const std::string &deed, const std::string &target, const std::string &name) {
  return "    %to_" + name +
         " = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op\n    %" +
         name + " = transform.apply_registered_pass \"misbehave\" with options = {deed = \"" +
         deed + "\", target = \"" + target + "\"} to %to_" + name + " : (!op) -> !op\n";
}

void withFailingCall(int systemCall, int error, const std::function<void()> &work) {
  withRule(error == 0 ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ERRNO(error), systemCall, {}, work);
}

void withoutSeccomp(const std::function<void()> &work) {
  scmp_arg_cmp setsSeccomp{0, SCMP_CMP_EQ, PR_SET_SECCOMP, 0};
  withRule(SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), {&setsSeccomp, 1}, work);
}

} // namespace tlsp::test
