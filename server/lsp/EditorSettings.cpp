#include "server/lsp/EditorSettings.h"

#include "core/findings/RuleIds.h"
#include "core/project/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <algorithm>

namespace tlsp::lsp {
namespace {

constexpr double kMaxTimeoutSeconds = 86400;
constexpr double kMaxDebounceMilliseconds = 60000;

/// Puts in the home folder for a leading `~`, and `.` for a leading `${workspaceFolder}`.
std::string expandPath(llvm::StringRef written) {
  if (written.consume_front("${workspaceFolder}"))
    return written.empty() ? "./" : "." + written.str();
  llvm::SmallString<128> path;
  llvm::sys::fs::expand_tilde(written, path);
  return path.str().str();
}

struct Reader {
  const Json &section;
  std::vector<std::string> &problems;

  void complain(std::string name, const std::string &expected) const {
    std::ranges::replace(name, '/', '.');
    problems.push_back("the setting transformLsp." + name + " must be " + expected);
  }

  template <typename T>
  T read(const std::string &name, T fallback, const std::string &expected) const {
    const Json &value = lookUp(section, name);
    try {
      return value.is_null() ? fallback : value.get<T>();
    } catch (const Json::exception &) {
      complain(name, expected);
      return fallback;
    }
  }

  bool flag(const std::string &name) const { return read(name, true, "true or false"); }

  std::optional<double> number(const std::string &name, double least, double most,
                               const std::string &expected) const {
    const Json &value = lookUp(section, name);
    if (value.is_number() && value >= least && value <= most)
      return value.get<double>();
    if (!value.is_null())
      complain(name, expected);
    return std::nullopt;
  }

  RunWhen runWhen() const {
    const std::string expected = R"("onType", "onSave" or "off")";
    auto name = read<std::string>("run", "onType", expected);
    if (name == "onSave")
      return RunWhen::OnSave;
    if (name == "off")
      return RunWhen::Never;
    if (name != "onType")
      complain("run", expected);
    return RunWhen::OnType;
  }

  bool verifiesOnSave() const {
    const std::string expected = R"("off" or "onSave")";
    auto name = read<std::string>("verify", "off", expected);
    if (name != "off" && name != "onSave")
      complain("verify", expected);
    return name == "onSave";
  }

  /// One line, or a list of arguments.
  std::string driverArguments() const {
    const std::string expected = "a string or a list of strings";
    if (!lookUp(section, "driver/args").is_array())
      return read<std::string>("driver/args", "", expected);
    std::string line;
    llvm::raw_string_ostream out(line);
    for (const auto &word : read<std::vector<std::string>>("driver/args", {}, expected))
      llvm::sys::printArg(out << ' ', word, /*Quote=*/true);
    return line;
  }

  std::string driverProgram(const std::string &folder, bool trustsFolder) const {
    auto written = read<std::string>("driver/path", "", "a path or the name of a program");
    std::string path = expandPath(llvm::StringRef(written).trim());
    bool isInFolder = path.find('/') != std::string::npos && !path.starts_with('/');
    // Even from the user's own settings, such a path lets the folder supply the program.
    if (isInFolder && !trustsFolder) {
      complain("driver/path", "an absolute path or a name on PATH until the folder is trusted");
      return "";
    }
    std::string program = isInFolder ? absolutePath(path, folder) : path;
    if (std::string problem = program.empty() ? "" : findProgram(program).problem; !problem.empty())
      problems.push_back("cannot start the program that transformLsp.driver.path names: " +
                         problem);
    return program;
  }

  std::map<std::string, std::optional<Severity>> severities() const {
    std::map<std::string, std::optional<Severity>> result;
    using Names = std::map<std::string, std::string>;
    for (const auto &[id, name] : read<Names>("severities", {}, "an object of severities")) {
      if (std::ranges::find(rule::kAll, id) == rule::kAll.end())
        complain("severities", "keyed by rule ids, and " + id + " is none");
      else if (name == "off" || parseSeverity(name))
        result[id] = parseSeverity(name);
      else
        complain("severities." + id, R"("error", "warning", "info", "hint" or "off")");
    }
    if (!flag("syntaxErrors"))
      result[rule::kSyntaxError] = result[rule::kInvalidOp] = std::nullopt;
    return result;
  }
};

} // namespace

EditorSettings readEditorSettings(const Json &section, const std::string &folder,
                                  const DriverDefaults &driver,
                                  std::vector<std::string> &problems) {
  Reader reader{section, problems};
  EditorSettings settings;
  Overrides &overrides = settings.overrides;
  if (auto payload = reader.read<std::string>("payload", "", "a path"); !payload.empty())
    overrides.payload = absolutePath(expandPath(payload), folder);
  for (const auto &path : reader.read<std::vector<std::string>>("libraries", {}, "a list of paths"))
    if (!path.empty())
      overrides.libraries.push_back(absolutePath(expandPath(path), folder));
  overrides.entryPoint = reader.read<std::string>("entryPoint", "", "the name of a sequence");
  overrides.driver = reader.driverProgram(folder, driver.trustsFolder);
  overrides.driverArguments = reader.driverArguments();
  if (overrides.driver.empty()) {
    overrides.driver = driver.program;
    if (overrides.driverArguments.empty())
      overrides.driverArguments = driver.arguments;
  }
  overrides.timeoutSeconds =
      reader.number("timeout", 0.001, kMaxTimeoutSeconds, "seconds, above 0 and up to a day");
  overrides.severities = reader.severities();
  overrides.selectsFirstOptions = true;
  settings.run = reader.runWhen();
  if (auto delay =
          reader.number("debounce", 0, kMaxDebounceMilliseconds, "milliseconds, up to a minute"))
    settings.debounce = std::chrono::milliseconds(static_cast<int>(*delay));
  settings.hintResults = reader.flag("inlayHints/results");
  settings.hintConsumed = reader.flag("inlayHints/consumed");
  settings.hintInvalidated = reader.flag("inlayHints/invalidated");
  settings.codeLens = reader.flag("codeLens");
  settings.verifiesOnSave = reader.verifiesOnSave();
  return settings;
}

} // namespace tlsp::lsp
