#include "core/engines/driver/Verdict.h"

#include "core/findings/RuleIds.h"
#include "core/ir/Diagnostics.h"
#include "core/ir/MlirWording.h"
#include "core/project/Policy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

namespace tlsp {

using End = DriverOutput::End;

static std::string firstLineOf(llvm::StringRef text) {
  constexpr std::size_t kLongest = 200;
  std::string line;
  llvm::raw_string_ostream stream(line);
  llvm::printEscapedString(text.trim().split('\n').first.take_front(kLongest), stream);
  return line;
}

/// Empty if it prints an empty module back.
static std::string whyItIsNoOpt(const Program &program, DriverHost &host) {
  DriverOutput output = host.callDriver(
      {{fileSlot(kMainFile), "--mlir-print-op-generic"}, {{kMainFile, "module {}\n"}}});
  if (output.succeeded() && llvm::StringRef(output.out).ltrim().starts_with("\"builtin.module\""))
    return "";
  std::string said = firstLineOf(output.error.empty() ? output.out : output.error);
  return program.inputs.driver->name +
         " does not act as an *-opt: given an empty module, it prints " +
         (said.empty() ? "nothing" : "'" + said + "'");
}

Span startOfScript(const Program &program) {
  for (const std::vector<mlir::Operation *> *ops : {&program.entries, &program.scripts})
    if (!ops->empty() && program.source.nameSpan(ops->front()).file == kMainFile)
      return program.source.nameSpan(ops->front());
  const SourceFile &file = program.inputs.main();
  return {kMainFile, file.lineRange(file.lineOf(program.section.begin))};
}

Finding describeDeath(const Program &program, const DriverOutput &output,
                      const std::string &subject, Span at) {
  const std::string &name = program.inputs.driver->name;
  const Limits &limits = program.inputs.settings.limits;
  auto finding = [&](const char *rule, const std::string &message) {
    return Finding{rule, Severity::Error, at, message};
  };
  switch (output.end) {
  case End::OutOfTime:
    return finding(rule::kTimeout,
                   llvm::formatv("{0} did not finish within the time limit of "
                                 "{1} s (--timeout, or the timeout setting)",
                                 subject, llvm::format("%g", limits.timeoutSeconds)));
  case End::Blocked:
    return finding(rule::kTimeout,
                   name + " waited for something and did not end, so it was stopped");
  case End::TooMuchOutput:
    return finding(rule::kLimitExceeded,
                   llvm::formatv("{0} went past the output limit of {1} MB (--max-output)", subject,
                                 policy().outputMegabytes));
  case End::NotStarted:
    return finding(rule::kBadSettings,
                   "cannot start the driver " + name + ": " + std::strerror(output.code));
  default:
    if (wording::saysAny(output.error, "out of memory", "bad_alloc"))
      return finding(
          rule::kLimitExceeded,
          llvm::formatv(
              "{0} needed more than the memory limit of {1} MB (--memory, or the memory setting)",
              subject, limits.memoryMegabytes));
    return finding(rule::kCrash, subject + " crashed (" + strsignal(output.code) + ")");
  }
}

std::vector<Finding> describeRejection(const Program &program, const Invocation &invocation,
                                       DriverHost &host) {
  const std::string &name = program.inputs.driver->name;
  const DriverOutput &output = invocation.output;
  if (output.end != End::Exited)
    return {describeDeath(program, output, name, startOfScript(program))};
  std::vector<Finding> findings;
  for (std::vector<MlirDiagnostic> &error :
       groupsOf(invocation.diagnostics, MlirDiagnostic::Kind::Error)) {
    Finding &finding = findings.emplace_back(Finding{
        rule::kDriverError, Severity::Error, error.front().span.value_or(startOfScript(program)),
        name + ": " + error.front().message});
    for (const MlirDiagnostic &note : llvm::drop_begin(error))
      if (note.span && note.span != finding.span)
        finding.related.push_back({*note.span, note.message});
    finding.upstream = std::move(error);
  }
  if (!findings.empty())
    return findings;
  std::string cause = whyItIsNoOpt(program, host);
  if (cause.empty())
    cause = llvm::formatv(
        "{0} exits with status {1}: {2}; --driver-args sets its arguments", name, output.code,
        output.error.empty() ? "it gives no reason"
                             : invocation.withOwnPaths(firstLineOf(output.error)));
  return {{rule::kBadSettings, Severity::Error, startOfScript(program), cause}};
}

Finding describeIdleDriver(const Program &program, DriverHost &host) {
  std::string cause = whyItIsNoOpt(program, host);
  if (!cause.empty())
    return {rule::kBadSettings, Severity::Error, startOfScript(program), cause};
  return {rule::kBadSettings, Severity::Warning, startOfScript(program),
          program.inputs.driver->name +
              " ran no step of the script; --driver-args sets the arguments that make it do so"};
}

bool isBeforeLlvm20(DriverHost &host) {
  DriverOutput output = host.callDriver({{"--version"}});
  llvm::StringRef version = llvm::StringRef(output.out).split("LLVM version ").second;
  unsigned major = 0;
  return !version.consumeInteger(10, major) && major < 20;
}

} // namespace tlsp
