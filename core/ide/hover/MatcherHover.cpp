#include "core/ide/hover/MatcherHover.h"

#include "core/source/Spelling.h"

namespace tlsp {
namespace {

constexpr std::size_t kMostMatcherLines = 8;

class MatchingWriter {
public:
  MatchingWriter(Markup &markup, const MatcherTable &table, const std::vector<SourceFile> &files,
                 Span subject)
      : markup(markup), table(table), files(files), subject(subject) {}

  /// The misses come closest first.
  void writeCandidate(const MatcherCandidate &candidate) {
    heading().text(" on ").code(candidate.opName);
    if (!candidate.types.empty())
      markup.text(" of ").code(candidate.types);
    markup.text(candidate.taker() ? ":" : ": no matcher takes it.");
    std::vector<MatcherAttempt> attempts = candidate.attempts;
    std::ranges::stable_sort(attempts, {}, rankOf);
    for (std::size_t index = 0; index < std::min(attempts.size(), kMostMatcherLines); ++index) {
      markup.bullet().code("@" + table.matchers[attempts[index].matcher].name).text(" ");
      writeVerdict(candidate, attempts[index]);
    }
    writeRest(attempts.size(), "matcher");
  }

  void writeMatcher(std::uint32_t matcher) {
    std::vector<std::pair<const MatcherCandidate *, MatcherAttempt>> shown;
    std::size_t taken = 0;
    for (const MatcherCandidate &candidate : table.candidates) {
      auto attempt = std::ranges::find(candidate.attempts, matcher, &MatcherAttempt::matcher);
      if (attempt == candidate.attempts.end() || !attempt->isRightKind)
        continue;
      if (&*attempt == candidate.taker())
        ++taken;
      else
        shown.emplace_back(&candidate, *attempt);
    }
    heading().text(": ").code("@" + table.matchers[matcher].name);
    markup.text(" takes " + std::to_string(taken) + " of " +
                countOf(table.candidates.size(), "op") +
                (shown.empty() && taken == 0 ? "; none is of the kind that it asks for." : "."));
    std::ranges::stable_sort(shown, {}, [](const auto &entry) { return rankOf(entry.second); });
    for (std::size_t index = 0; index < std::min(shown.size(), kMostMatcherLines); ++index) {
      const auto &[candidate, attempt] = shown[index];
      markup.bullet().code(candidate->opName);
      if (candidate->source)
        link(markup.text(" on "), *candidate->source);
      markup.text(": it ");
      writeVerdict(*candidate, attempt);
    }
    writeRest(shown.size(), "op");
  }

private:
  static std::tuple<bool, bool, std::int64_t> rankOf(const MatcherAttempt &attempt) {
    return {attempt.rejection.has_value(), !attempt.isRightKind,
            attempt.rejection ? -std::int64_t{attempt.progress} : attempt.matcher};
  }

  Markup &link(Markup &to, Span span) const {
    return to.lineLink(files[span.file], span.range.begin, files[subject.file]);
  }

  Markup &heading() {
    if (!markup.empty())
      markup.rule();
    return link(markup.paragraph().strong(table.opName).text(" ("), table.nameSpan).text(")");
  }

  void writeVerdict(const MatcherCandidate &candidate, const MatcherAttempt &attempt) {
    if (attempt.rejection) {
      const Rejection &rejection = table.rejections[*attempt.rejection];
      link(markup.text("rejects it at ").code(rejection.predicate).text(" on "), rejection.at);
      markup.text(rejection.reason.empty() ? "" : ": " + rejection.reason);
    } else if (std::uint32_t taker = candidate.taker()->matcher; taker != attempt.matcher) {
      markup.text("would accept it, but ")
          .code("@" + table.matchers[taker].name)
          .text(" comes first");
    } else {
      markup.text("takes it");
    }
  }

  void writeRest(std::size_t count, const char *noun) {
    if (count > kMostMatcherLines)
      markup.bullet().text("and " +
                           countOf(count - kMostMatcherLines, std::string("more ") + noun));
  }

  Markup &markup;
  const MatcherTable &table;
  const std::vector<SourceFile> &files;
  Span subject;
};

} // namespace

bool triesMatchers(const Step &step) {
  return step.opName == "transform.foreach_match" || step.opName == "transform.collect_matching";
}

std::vector<MatchersQuery> matchersQueries(const Analysis &analysis) {
  std::vector<MatchersQuery> queries;
  for (std::size_t index = 0; index < analysis.sections.size(); ++index)
    if (const SectionAnalysis &section = analysis.sections[index];
        std::ranges::any_of(section.steps, triesMatchers))
      queries.push_back({{.base = stepBase(index),
                          .range = section.range,
                          .payloadSection = section.payloadSection}});
  return queries;
}

void describeMatching(Markup &markup, const std::vector<MatcherTable> &tables,
                      const std::vector<SourceFile> &files, Span subject) {
  // A step in a loop has many tables, and an op that was tiled has many descendants.
  std::size_t partsLeft = 3;
  for (const MatcherTable &table : tables) {
    MatchingWriter writer(markup, table, files, subject);
    for (std::uint32_t index = 0; index < table.matchers.size() && partsLeft > 0; ++index) {
      if (table.matchers[index].use == subject || table.matchers[index].definition == subject) {
        writer.writeMatcher(index);
        --partsLeft;
      }
    }
    for (const MatcherCandidate &candidate : table.candidates) {
      if (partsLeft > 0 && candidate.source && subject.contains(*candidate.source)) {
        writer.writeCandidate(candidate);
        --partsLeft;
      }
    }
  }
}

} // namespace tlsp
