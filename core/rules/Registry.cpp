#include "core/rules/Rule.h"

#include <algorithm>
#include <vector>

namespace tlsp {

#define TLSP_DECLARE(name, id) extern const Rule k##name##Rule;
TLSP_FOR_EACH_RULE(TLSP_DECLARE)
#undef TLSP_DECLARE

std::span<const Rule *const> allRules() {
  static const auto kSorted = [] {
#define TLSP_ADDRESS(name, id) &k##name##Rule,
    std::array rules{TLSP_FOR_EACH_RULE(TLSP_ADDRESS)};
#undef TLSP_ADDRESS
    std::ranges::sort(rules, {}, [](const Rule *rule) { return std::tie(rule->turn, rule->id); });
    return rules;
  }();
  return kSorted;
}

const Rule *findRule(std::string_view id) {
  std::span<const Rule *const> rules = allRules();
  auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : *found;
}

} // namespace tlsp
