#include "core/rules/Rule.h"
#include "core/source/Spelling.h"
#include "server/cli/Commands.h"
#include "server/cli/Console.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <unistd.h>

namespace tlsp::cli {

static std::string listRules(const Console &out) {
  std::vector<const Rule *> rules(allRules().begin(), allRules().end());
  std::ranges::sort(rules, {}, &Rule::id);
  std::size_t width = 0;
  for (const Rule *rule : rules)
    width = std::max(width, rule->id.size());

  std::string text;
  for (const Rule *rule : rules) {
    std::string severity(severityName(rule->severity));
    severity.resize(std::string_view("warning  ").size(), ' ');
    text += out.styled(Style::Bold, rule->id) + std::string(width + 2 - rule->id.size(), ' ') +
            severity + std::string(rule->summary) + "\n";
  }
  return text;
}

static std::string example(const Console &out, std::string_view title, llvm::StringRef script) {
  if (script.empty())
    return "";
  std::string text = "\n" + out.styled(Style::Bold, title) + "\n\n";
  for (llvm::StringRef line : llvm::split(script.trim('\n'), '\n'))
    text += (line.empty() ? "" : "    ") + line.str() + "\n";
  return text;
}

ExitStatus runExplain(const Options &options) {
  Console out(STDOUT_FILENO, options.colour);
  if (options.operands.empty()) {
    out.write(listRules(out));
    return kClean;
  }

  const std::string &id = options.operands.front();
  const Rule *rule = findRule(id);
  if (!rule) {
    NearestName nearest(id, 3);
    for (const Rule *candidate : allRules())
      nearest.consider(candidate->id);
    const std::optional<std::string> &best = nearest.best();
    throw Failure("there is no rule '" + id + "'; " +
                  (best ? "did you mean " + *best + "?" : "--explain alone lists them"));
  }
  out.write(out.styled(Style::Bold, rule->id) + " (" + std::string(severityName(rule->severity)) +
            ")\n\n" + std::string(rule->summary) + "\n\n" +
            llvm::StringRef(rule->explanation).trim().str() + "\n" +
            example(out, "Reported:", rule->broken) + example(out, "Repaired:", rule->repaired));
  return kClean;
}

} // namespace tlsp::cli
