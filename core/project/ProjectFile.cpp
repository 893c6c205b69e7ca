#include "core/project/ProjectFile.h"

#include "core/findings/RuleIds.h"
#include "core/project/Files.h"
#include "core/project/JsonPlaces.h"
#include "core/project/Placeholders.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <filesystem>
#include <nlohmann/json.hpp>

namespace tlsp {
namespace {

using nlohmann::json;

constexpr int kVersion = 1;
constexpr const char *kNotJson = "this is not valid JSON, so none of it applies: ";
constexpr auto kSettingKeys = std::to_array<std::string_view>({"payload",
                                                               "libraries",
                                                               "entryPoint",
                                                               "rootTag",
                                                               "bindings",
                                                               "passesBefore",
                                                               "allowUnregisteredDialects",
                                                               "run",
                                                               "template",
                                                               "defines",
                                                               "drivers",
                                                               "tablegenFiles",
                                                               "tablegenIncludes",
                                                               "consumes",
                                                               "rules",
                                                               "timeout",
                                                               "memory",
                                                               "sizes",
                                                               "seed",
                                                               "rtol",
                                                               "atol",
                                                               "workgroupMemory"});
constexpr auto kTopKeys = std::to_array<std::string_view>({"$schema", "version", "overrides"});
constexpr auto kOverrideKeys = std::to_array<std::string_view>({"files"});
constexpr auto kLevels =
    std::to_array<std::string_view>({"error", "warning", "info", "hint", "off"});

/// A value, with what is needed to complain about it.
struct Node {
  const json &value;
  std::string path;
  std::string key;

  std::vector<Node> children() const {
    std::vector<Node> nodes;
    for (const auto &item : value.items())
      nodes.push_back({item.value(), path + "/" + item.key(), value.is_array() ? key : item.key()});
    return nodes;
  }
};

class ProjectFileReader {
public:
  ProjectFileReader(const SourceFile &file, const std::string &scriptPath)
      : file(file), folder(folderOf(file.path())),
        script(std::filesystem::path(scriptPath).lexically_relative(folder)) {}

  ProjectFileSettings read() && {
    const std::string text = blankJsonComments(std::string(file.text()));
    json root;
    try {
      root = json::parse(text);
    } catch (const json::parse_error &error) {
      return refuse(text, std::min<std::size_t>(error.byte, file.size() + 1) - 1);
    } catch (const json::out_of_range &) {
      return {{},
              {badSettings({kProjectFileId, {}}, kNotJson + std::string("a number is too large"))}};
    }
    places = findJsonPlaces(text);
    Node top{root, "", "the project file"};
    if (!expect(top, root.is_object(), "an object") || !hasKnownVersion(top))
      return std::move(result);

    result.layer = readLayer(top, kTopKeys);
    if (root.contains("overrides")) {
      Node overrides{root["overrides"], "/overrides", "overrides"};
      if (expect(overrides, overrides.value.is_array(), "a list of objects"))
        for (const Node &entry : overrides.children())
          readOverride(entry);
    }
    return std::move(result);
  }

private:
  Span valueSpan(const Node &node) { return {kProjectFileId, places[node.path].value}; }
  Span keySpan(const Node &node) { return {kProjectFileId, places[node.path].key}; }

  /// `at` is the last byte that the parser read.
  ProjectFileSettings refuse(llvm::StringRef text, Offset at) const {
    std::string cause = at == text.size() ? "it ends too early" : "it cannot go on like this";
    if (at < text.size() && llvm::StringRef("]}").contains(text[at]) &&
        text.take_front(at).rtrim().ends_with(","))
      cause = "no comma may come before a closing bracket";
    else if (text.substr(at).starts_with("/*"))
      cause = "this comment is not closed";
    Offset end = std::min(at + 1, file.size());
    return {{}, {badSettings({kProjectFileId, {end > 0 ? end - 1 : 0, end}}, kNotJson + cause)}};
  }

  bool expect(const Node &node, bool holds, const std::string &what) {
    if (!holds)
      result.findings.push_back(
          badSettings(valueSpan(node),
                      (node.path.empty() ? node.key : "'" + node.key + "'") + " must be " + what));
    return holds;
  }

  bool hasKnownVersion(const Node &top) {
    if (top.value.contains("version")) {
      Node version{top.value["version"], "/version", "version"};
      return expect(version, version.value == kVersion,
                    "1 for this transform-lsp, so none of the file applies");
    }
    result.findings.push_back(
        badSettings(valueSpan(top), "the project file lacks \"version\": 1", Severity::Warning));
    return true;
  }

  void readOverride(const Node &entry) {
    if (!expect(entry, entry.value.is_object() && entry.value.contains("files"),
                "a list of objects that each have \"files\""))
      return;
    bool applies = false;
    for (const Node &glob : strings({entry.value["files"], entry.path + "/files", "files"})) {
      std::optional<bool> matches = matchesGlob(textOf(glob), script);
      expect(glob, matches.has_value(), "globs, and this one is malformed");
      applies |= matches.value_or(false);
    }
    SettingsLayer layer = readLayer(entry, kOverrideKeys);
    if (applies)
      result.layer.overrideWith(layer);
  }

  SettingsLayer readLayer(const Node &object, std::span<const std::string_view> otherKeys) {
    std::vector<std::string_view> known(kSettingKeys.begin(), kSettingKeys.end());
    llvm::append_range(known, otherKeys);
    SettingsLayer layer;
    for (const Node &node : object.children()) {
      if (llvm::is_contained(known, node.key))
        set(layer, node);
      else
        result.findings.push_back(unknownName(keySpan(node), "setting", node.key, known));
    }
    return layer;
  }

  void set(SettingsLayer &layer, const Node &node) {
    const std::string &key = node.key;
    if (key == "payload" && isString(node))
      layer.payload = pathOf(node);
    else if (key == "libraries")
      layer.libraries = paths(node);
    else if (key == "entryPoint" && isString(node))
      layer.entryPoint = llvm::StringRef(textOf(node)).ltrim('@').str();
    else if (key == "rootTag" && isString(node))
      layer.rootTag = textOf(node);
    else if (key == "bindings")
      layer.bindings = bindings(node);
    else if (key == "passesBefore")
      layer.passesBefore = texts(node);
    else if (key == "allowUnregisteredDialects")
      layer.allowUnregisteredDialects = flag(node);
    else if (key == "run")
      layer.run = flag(node);
    else if (key == "template")
      layer.isTemplate = flag(node);
    else if (key == "defines")
      readDefines(layer, node);
    else if (key == "drivers")
      layer.drivers = texts(node);
    else if (key == "tablegenFiles")
      layer.tablegenFiles = paths(node);
    else if (key == "tablegenIncludes")
      layer.tablegenIncludes = paths(node);
    else if (key == "consumes")
      readConsumes(layer, node);
    else if (key == "rules")
      readRules(layer, node);
    else if (key == "timeout" || key == "memory" || key == "workgroupMemory")
      readLimit(layer, node);
    else if (llvm::is_contained(ExecutionSettings::kKeys, key))
      readForExecution(layer.execution, node);
  }

  static const std::string &textOf(const Node &node) {
    return node.value.get_ref<const std::string &>();
  }
  bool isString(const Node &node) {
    return expect(node, node.value.is_string() && !textOf(node).empty(), "a non-empty string");
  }
  NamedPath pathOf(const Node &node) {
    return {absolutePath(textOf(node), folder), valueSpan(node)};
  }

  std::optional<bool> flag(const Node &node) {
    if (!expect(node, node.value.is_boolean(), "true or false"))
      return std::nullopt;
    return node.value.get<bool>();
  }

  std::vector<Node> strings(const Node &list) {
    std::vector<Node> nodes;
    if (expect(list, list.value.is_array(), "a list of strings"))
      for (const Node &node : list.children())
        if (expect(node, node.value.is_string() && !textOf(node).empty(), "a list of strings"))
          nodes.push_back(node);
    return nodes;
  }

  std::vector<std::string> texts(const Node &list) {
    std::vector<std::string> values;
    for (const Node &node : strings(list))
      values.push_back(textOf(node));
    return values;
  }

  std::vector<NamedPath> paths(const Node &list) {
    std::vector<NamedPath> values;
    for (const Node &node : strings(list))
      values.push_back(pathOf(node));
    return values;
  }

  std::vector<Binding> bindings(const Node &list) {
    std::vector<Binding> values;
    for (const Node &node : strings(list)) {
      if (std::optional<Binding> binding = parseBinding(textOf(node)))
        values.push_back(*binding);
      else
        expect(node, false, "a list of op.name, ^op.name or #1;2");
    }
    return values;
  }

  void readDefines(SettingsLayer &layer, const Node &object) {
    if (!expect(object, object.value.is_object(), "an object with placeholder names as keys"))
      return;
    for (const Node &node : object.children())
      if (expect(node, !node.key.empty() && placeholderName(node.key) == node.key,
                 "a placeholder's name, such as TILE") &&
          expect(node, node.value.is_string() || node.value.is_number(), "a string or a number"))
        layer.defines[node.key] = node.value.is_string() ? textOf(node) : node.value.dump();
  }

  void readConsumes(SettingsLayer &layer, const Node &object) {
    if (!expect(object, object.value.is_object(), "an object with op names as keys"))
      return;
    auto isPosition = [](const json &value) { return value.is_number_unsigned() && value < 65536; };
    for (const Node &op : object.children())
      if (expect(op, op.value.is_array() && llvm::all_of(op.value, isPosition),
                 "a list of operand positions, counted from 0"))
        layer.consumedOperands[op.key] = op.value.get<std::vector<std::uint32_t>>();
  }

  void readRules(SettingsLayer &layer, const Node &object) {
    if (!expect(object, object.value.is_object(), "an object with rule ids as keys"))
      return;
    for (const Node &node : object.children()) {
      if (!isRuleId(node.key))
        result.findings.push_back(unknownName(keySpan(node), "rule", node.key, rule::kAll));
      else if (!expect(node, node.value.is_string(), "error, warning, info, hint or off"))
        continue;
      else if (llvm::is_contained(kLevels, textOf(node)))
        layer.severities[node.key] = parseSeverity(textOf(node));
      else
        result.findings.push_back(unknownName(valueSpan(node), "severity", textOf(node), kLevels));
    }
  }

  void readLimit(SettingsLayer &layer, const Node &node) {
    const json &value = node.value;
    if (node.key == "timeout") {
      if (expect(node, value.is_number() && value > 0 && value <= kMaxTimeoutSeconds,
                 "a number of seconds, above 0 and up to a day"))
        layer.timeoutSeconds = value.get<double>();
    } else if (node.key == "workgroupMemory") {
      if (expect(node, value.is_number_unsigned() && value <= kMaxWorkgroupKilobytes,
                 "a whole number of kilobytes"))
        layer.workgroupKilobytes = value.get<std::uint64_t>();
    } else if (expect(node,
                      value.is_number_unsigned() && value >= kMinMemoryMegabytes &&
                          value <= kMaxMemoryMegabytes,
                      "a whole number of megabytes from " + std::to_string(kMinMemoryMegabytes) +
                          " to " + std::to_string(kMaxMemoryMegabytes))) {
      layer.memoryMegabytes = value.get<std::uint64_t>();
    }
  }

  void readForExecution(ExecutionSettings &settings, const Node &node) {
    auto take = [&](const Node &given, const std::string &text) {
      if (std::optional<std::string> wanted = settings.set(node.key, text))
        expect(given, false, *wanted);
    };
    if (node.key != "sizes")
      return take(node, node.value.dump());
    for (const Node &entry : strings(node))
      take(entry, textOf(entry));
  }

  const SourceFile &file;
  std::string folder;
  std::string script;
  std::map<std::string, JsonPlace> places;
  ProjectFileSettings result;
};

} // namespace

ProjectFileSettings readProjectFile(const SourceFile &file, const std::string &scriptPath) {
  return ProjectFileReader(file, scriptPath).read();
}

std::optional<bool> matchesGlob(std::string_view glob, std::string_view relativePath) {
  llvm::StringRef pattern = llvm::StringRef(glob).rtrim('/');
  llvm::SmallVector<llvm::StringRef> parts;
  if (!pattern.contains('/'))
    parts.push_back("**");
  pattern.split(parts, '/', -1, /*KeepEmpty=*/false);
  llvm::erase(parts, ".");
  llvm::SmallVector<llvm::StringRef> names;
  llvm::StringRef(relativePath).split(names, '/');

  // LLVM's `*` crosses slashes, so it is given one name at a time. `reached[n]` says whether the
  // parts so far match the first n names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (llvm::StringRef part : parts) {
    if (part == "**") {
      std::fill(std::find(reached.begin(), reached.end(), true), reached.end(), true);
      continue;
    }
    llvm::Expected<llvm::GlobPattern> matcher = llvm::GlobPattern::create(part, 256);
    if (!matcher) {
      llvm::consumeError(matcher.takeError());
      return std::nullopt;
    }
    for (std::size_t count = names.size(); count > 0; --count)
      reached[count] = reached[count - 1] && matcher->match(names[count - 1]);
    reached[0] = false;
  }
  return llvm::is_contained(reached, true);
}

} // namespace tlsp
