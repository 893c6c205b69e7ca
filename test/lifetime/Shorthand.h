#pragma once

#include "test/support/Analyse.h"

/// Statements of a script, each on one line and ending in a line break.
namespace tlsp::test {

using Lines = std::vector<std::string>;

inline std::string match(const std::string &result, const std::string &name,
                         const std::string &scope = "%root") {
  return result + " = transform.structured.match ops{[\"" + name + "\"]} in " + scope +
         " : (!op) -> !op\n";
}

/// A step from one op handle to another, such as `step("%g", "structured.generalize %mm")`.
inline std::string step(const std::string &result, const std::string &text) {
  return result + " = transform." + text + " : (!op) -> !op\n";
}

inline std::string tile(const std::string &tiled, const std::string &loop,
                        const std::string &target) {
  return tiled + ", " + loop + " = transform.structured.tile_using_for " + target +
         " tile_sizes [8] : (!op) -> (!op, !op)\n";
}

inline std::string generalize(const std::string &result, const std::string &target) {
  return step(result, "structured.generalize " + target);
}

inline std::string cse(const std::string &result, const std::string &target) {
  return step(result, "apply_registered_pass \"cse\" to " + target);
}

inline std::string parent(const std::string &result, const std::string &child,
                          const std::string &name) {
  return step(result, "get_parent_op " + child + " {op_name = \"" + name + "\", deduplicate}");
}

inline std::string copy(const std::string &result, const std::string &handle) {
  return result + " = transform.cast " + handle + " : !op to !op\n";
}

inline std::string unroll(const std::string &loop) {
  return "transform.loop.unroll " + loop + " {factor = 2} : !op\n";
}

inline std::string use(const std::string &handle) {
  return "transform.annotate " + handle + " \"seen\" : !op\n";
}

inline std::string include(const std::string &callee, const std::string &handle) {
  return "transform.include " + callee + " failures(propagate) (" + handle + ") : (!op) -> ()\n";
}

inline std::string forEach(const std::string &handle, const std::string &element,
                           const std::string &body) {
  return "transform.foreach " + handle + " : !op { ^bb0(" + element + ": !op):\n" + body + "}\n";
}

/// A named sequence with the argument `%h`, which yields `result` if that is given.
inline std::string sequence(const std::string &name, const std::string &annotation,
                            const std::string &body, const std::string &result = "") {
  return "transform.named_sequence " + name + "(%h: !op {transform." + annotation + "})" +
         (result.empty() ? "" : " -> !op") + " {\n" + body + "transform.yield" +
         (result.empty() ? "" : " " + result + " : !op") + "\n}\n";
}

inline Analysed analyseAlone(const std::string &body, const std::string &helpers = "") {
  return analyse(script(body, "", helpers), {.run = false});
}

/// Each stale use as "error %mm" or "warning %mm", and any other error as `brief` gives it.
inline Lines staleUses(const Analysed &analysed) {
  const std::string rule = " use-after-consume";
  Lines lines;
  for (std::string line : analysed.brief()) {
    if (const std::size_t at = line.find(rule); at != std::string::npos)
      lines.push_back(line.erase(at, rule.size()).substr(line.find(' ') + 1));
    else if (line.find(": error ") != std::string::npos)
      lines.push_back(line);
  }
  return lines;
}

inline Lines staleUses(const std::string &body, const std::string &helpers = "") {
  return staleUses(analyseAlone(body, helpers));
}

/// Each related location as "line: message".
inline Lines linksOf(const Analysed &analysed, const Finding &finding) {
  Lines links;
  for (const Related &related : finding.related)
    links.push_back(std::to_string(analysed.line(related.span)) + ": " + related.message);
  return links;
}

inline const std::string kMatmul = match("%mm", "linalg.matmul");
inline const std::string kFill = match("%fill", "linalg.fill");
inline const std::string kFunction = match("%fn", "func.func");

} // namespace tlsp::test
