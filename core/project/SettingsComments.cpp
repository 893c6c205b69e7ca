#include "core/project/SettingsComments.h"

#include "core/findings/RuleIds.h"
#include "core/project/Files.h"
#include "core/project/Placeholders.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

using llvm::StringRef;

constexpr auto kKeys = std::to_array<std::string_view>(
    {"payload", "library", "entry-point", "root-tag", "bind", "passes-before",
     "allow-unregistered-dialects", "run", "template", "define", "timeout", "sizes", "seed", "rtol",
     "atol", "workgroup-memory", "ignore", "ignore-file"});

/// The statement that a comment is on or above, with the rest of that line.
Range scopeOf(const Outline &outline, Range comment) {
  const SourceFile &file = outline.file;
  auto next = std::ranges::lower_bound(outline.tokens, comment.begin, {},
                                       [](const Token &token) { return token.range.begin; });
  bool trailing = next != outline.tokens.begin() &&
                  file.lineOf(std::prev(next)->range.begin) == file.lineOf(comment.begin);
  if (!trailing && (next == outline.tokens.end() || next->kind == TokenKind::RBrace))
    return comment;

  Offset anchor = (trailing ? std::prev(next) : next)->range.begin;
  Range scope = file.lineRange(file.lineOf(anchor));
  scope.begin = std::min(scope.begin, comment.begin);
  if (const Statement *statement = outline.statementAt(anchor))
    scope = {std::min(scope.begin, statement->range.begin),
             std::max(scope.end, statement->range.end)};
  return scope;
}

class CommentReader {
public:
  explicit CommentReader(const Outline &outline) : outline(outline) {}

  SettingsComments read() && {
    for (Range range : outline.comments) {
      StringRef text = StringRef(outline.file.slice(range)).ltrim('/').ltrim();
      if (!text.consume_front(kSettingsCommentMark))
        continue;
      comment = range;
      // A second `//` starts a remark for people, such as the reason for an `ignore`.
      while (!(text = text.ltrim()).empty() && !text.starts_with("//"))
        readPair(text);
    }
    return std::move(result);
  }

private:
  Span spanOf(StringRef text) const {
    auto begin = static_cast<Offset>(text.data() - outline.file.text().data());
    return {kMainFile, {begin, begin + static_cast<Offset>(text.size())}};
  }

  void report(StringRef at, const llvm::Twine &message, Severity severity = Severity::Error) {
    result.findings.push_back(badSettings(spanOf(at), message.str(), severity));
  }

  void readPair(StringRef &text) {
    StringRef key = text.take_until([](char c) { return c == '=' || llvm::isSpace(c); });
    text = text.drop_front(key.size()).ltrim();
    if (!text.consume_front("=")) {
      report(key, "expected key=value, as in payload=model.mlir, but found '" + key + "'",
             Severity::Warning);
      text = {};
      return;
    }
    text = text.ltrim();
    StringRef value;
    if (text.starts_with('"') || text.starts_with('\'')) {
      std::size_t close = text.find(text.front(), 1);
      if (close == StringRef::npos) {
        report(text, "the value of '" + key + "' has no closing quote");
        text = {};
        return;
      }
      value = text.slice(1, close);
      text = text.drop_front(close + 1);
    } else {
      value = text.take_until(llvm::isSpace);
      text = text.drop_front(value.size());
    }

    if (!llvm::is_contained(kKeys, std::string_view(key)))
      result.findings.push_back(unknownName(spanOf(key), "setting", key, kKeys));
    else if (value.empty())
      report(key, "'" + key + "' needs a value");
    else
      set(key, value);
  }

  void set(StringRef key, StringRef value) {
    SettingsLayer &layer = result.layer;
    if (key == "payload" || (key == "run" && value == "true"))
      result.runDemand = {spanOf(key).range.begin, spanOf(value).range.end};

    if (key == "payload")
      layer.payload = pathOf(value);
    else if (key == "library")
      append(layer.libraries, pathOf(value));
    else if (key == "entry-point")
      layer.entryPoint = value.ltrim('@').str();
    else if (key == "root-tag")
      layer.rootTag = value.str();
    else if (key == "bind")
      bind(value);
    else if (key == "passes-before")
      append(layer.passesBefore, value.str());
    else if (key == "allow-unregistered-dialects")
      setFlag(layer.allowUnregisteredDialects, key, value);
    else if (key == "run")
      setFlag(layer.run, key, value);
    else if (key == "template")
      setFlag(layer.isTemplate, key, value);
    else if (key == "define")
      define(value);
    else if (key == "timeout")
      setTimeout(value);
    else if (key == "workgroup-memory")
      setWorkgroupMemory(value);
    else if (llvm::is_contained(ExecutionSettings::kKeys, std::string_view(key)))
      setForExecution(key, value);
    else
      ignore(value, key == "ignore" ? scopeOf(outline, comment) : Range{0, outline.file.size()});
  }

  template <typename T>
  static void append(std::optional<std::vector<T>> &list, T value) {
    (list ? *list : list.emplace()).push_back(std::move(value));
  }

  NamedPath pathOf(StringRef value) {
    const std::string &file = outline.file.path();
    std::string path = absolutePath(value.str(), file.empty() ? "" : folderOf(file));
    result.links.push_back({spanOf(value).range, path});
    return {path, spanOf(value)};
  }

  void setFlag(std::optional<bool> &flag, StringRef key, StringRef value) {
    if (value == "true" || value == "false")
      flag = value == "true";
    else
      report(value, "'" + key + "' is true or false, not '" + value + "'");
  }

  void setTimeout(StringRef value) {
    double seconds = 0;
    if (!value.getAsDouble(seconds) && seconds > 0 && seconds <= kMaxTimeoutSeconds)
      result.layer.timeoutSeconds = seconds;
    else
      report(value,
             "'timeout' is a number of seconds, above 0 and up to a day, not '" + value + "'");
  }

  void setForExecution(StringRef key, StringRef value) {
    if (std::optional<std::string> wanted = result.layer.execution.set(key, value))
      report(value, "'" + key + "' needs " + *wanted + ", not '" + value + "'");
  }

  void setWorkgroupMemory(StringRef value) {
    std::uint64_t kilobytes = 0;
    if (!value.getAsInteger(10, kilobytes) && kilobytes <= kMaxWorkgroupKilobytes)
      result.layer.workgroupKilobytes = kilobytes;
    else
      report(value, "'workgroup-memory' is a whole number of kilobytes, not '" + value + "'");
  }

  void bind(StringRef value) {
    if (std::optional<Binding> binding = parseBinding(value))
      append(result.layer.bindings, *binding);
    else
      report(value, "'" + value + "' is not a binding; write op.name, ^op.name or #1;2");
  }

  void define(StringRef value) {
    auto pair = parseDefine(value);
    if (!pair)
      return report(value, "'define' is NAME=VALUE, as in define=TILE=32, not '" + value + "'");
    result.layer.defines[pair->first] = pair->second;
    result.defines[pair->first] = spanOf(value).range;
  }

  void ignore(StringRef rules, Range scope) {
    for (StringRef id : llvm::split(rules, ',')) {
      if (isRuleId(id))
        result.ignored.push_back({id.str(), scope});
      else if (!id.empty())
        result.findings.push_back(unknownName(spanOf(id), "rule", id, rule::kAll));
    }
  }

  const Outline &outline;
  Range comment;
  SettingsComments result;
};

} // namespace

SettingsComments readSettingsComments(const Outline &outline) {
  return CommentReader(outline).read();
}

} // namespace tlsp
