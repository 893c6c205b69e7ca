#include "server/cli/Options.h"

#include "core/findings/RuleIds.h"
#include "core/project/Files.h"
#include "core/project/PassLine.h"
#include "core/project/Placeholders.h"
#include "core/project/SettingsLayer.h"
#include "core/source/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"

#include <algorithm>

namespace tlsp::cli {
namespace {

using llvm::StringRef;

constexpr unsigned kMaxJobs = 256;

/// Offsets and the lengths of frames have 32 bits.
constexpr std::uint32_t kMaxMegabytes = 2000;
/// The front copies JSON values recursively.
constexpr std::uint32_t kMaxJsonDepth = 2000;

constexpr unsigned bit(Command command) { return 1U << static_cast<unsigned>(command); }
constexpr unsigned kServe = bit(Command::Serve);
constexpr unsigned kCheck = bit(Command::Check);
constexpr unsigned kPreview = bit(Command::Preview);
constexpr unsigned kTune = bit(Command::Tune);
constexpr unsigned kTimes = bit(Command::Bench) | kTune;
constexpr unsigned kOnOneFile = kPreview | bit(Command::Trace) | kTimes;
constexpr unsigned kOnFiles = kCheck | kOnOneFile;
/// With `--check`, these need `--verify`.
constexpr unsigned kExecutes = kCheck | kTimes;
constexpr unsigned kAny = ~0U;

struct CommandSpec {
  StringRef name;
  StringRef operands;
  Command command;
  StringRef help;
};

constexpr auto kCommands = std::to_array<CommandSpec>({
    {"--stdio", "", Command::Serve, "serve LSP on standard input and output (the default)"},
    {"--check", "PATH...", Command::Check, "report findings in files, folders or -"},
    {"--preview", "FILE", Command::Preview, "print the payload after the script has run"},
    {"--trace", "FILE", Command::Trace, "print each step, its handles and those it killed"},
    {"--bench", "FILE", Command::Bench, "verify and time each function that the script changes"},
    {"--tune", "FILE", Command::Tune, "search the script's knobs for the fastest schedule"},
    {"--explain", "[RULE]", Command::Explain, "describe a rule, or list them all"},
    {"--version", "", Command::Version, "print the version"},
    {"--help", "", Command::Help, "print this help"},
});

/// A value, and the option to blame if it is wrong.
struct Value {
  StringRef option;
  StringRef text;

  [[noreturn]] void reject(const llvm::Twine &wanted) const {
    throw Failure((option + " needs " + wanted + ", not '" + text + "'").str());
  }

  std::uint32_t number(std::uint32_t least, std::uint32_t most) const {
    std::uint32_t parsed = 0;
    if (text.getAsInteger(10, parsed) || parsed < least || parsed > most)
      reject("a whole number from " + llvm::Twine(least) + " to " + llvm::Twine(most));
    return parsed;
  }

  double seconds() const {
    double parsed = 0;
    if (text.getAsDouble(parsed) || !(parsed > 0) || parsed > kMaxTimeoutSeconds)
      reject("a number of seconds, above 0 and up to a day");
    return parsed;
  }

  /// `names` are in the order of the enumerators.
  template <typename Enum>
  Enum choice(std::initializer_list<StringRef> names) const {
    const auto *found = llvm::find(names, text);
    if (found == names.end())
      reject("one of " + llvm::join(names, ", "));
    return static_cast<Enum>(found - names.begin());
  }
};

void setForExecution(Options &to, Value value) {
  if (auto wanted = to.overrides.execution.set(value.option.ltrim('-'), value.text))
    value.reject(*wanted);
}

struct OptionSpec {
  StringRef name;
  /// Empty for a flag.
  StringRef value;
  unsigned commands;
  StringRef help;
  void (*apply)(Options &, Value);
};

constexpr auto kOptions = std::to_array<OptionSpec>({
    {"--payload", "FILE", kOnFiles, "run on this payload, in text or bytecode",
     [](Options &to, Value value) { to.overrides.payload = value.text; }},
    {"--library", "PATH", kOnFiles, "link this file or folder of sequences; repeatable",
     [](Options &to, Value value) { to.overrides.libraries.push_back(value.text.str()); }},
    {"--entry-point", "NAME", kOnFiles, "start at this sequence (default __transform_main)",
     [](Options &to, Value value) { to.overrides.entryPoint = value.text; }},
    {"--bind", "WHAT", kOnFiles, "bind a further argument of the entry point; repeatable",
     [](Options &to, Value value) {
       std::optional<Binding> binding = parseBinding(value.text);
       if (!binding)
         value.reject("op.name, ^op.name or #1;2");
       to.overrides.bindings.push_back(std::move(*binding));
     }},
    {"--define", "NAME=VALUE", kOnFiles, "fill a template's placeholder; repeatable",
     [](Options &to, Value value) {
       auto pair = parseDefine(value.text);
       if (!pair)
         value.reject("NAME=VALUE");
       to.overrides.defines[pair->first] = pair->second;
     }},
    {"--driver", "PROGRAM", kServe | kOnFiles, "read and run scripts with this *-opt",
     [](Options &to, Value value) { to.overrides.driver = value.text; }},
    {"--driver-args", "ARGS", kServe | kOnFiles, "its arguments, with {payload} and {script}",
     [](Options &to, Value value) { to.overrides.driverArguments = value.text; }},
    {"--timeout", "SECONDS", kOnFiles, "limit the time of one run (default 10)",
     [](Options &to, Value value) { to.overrides.timeoutSeconds = value.seconds(); }},
    {"--memory", "MB", kOnFiles, "limit the memory of one run (default 4096)",
     [](Options &to, Value value) {
       to.overrides.memoryMegabytes = value.number(kMinMemoryMegabytes, kMaxMemoryMegabytes);
     }},
    {"--format", "FORMAT", kOnFiles & ~kPreview, "text or json; for --check also sarif or github",
     [](Options &to, Value value) {
       to.format = value.choice<Format>({"text", "json", "sarif", "github"});
     }},
    {"--color", "WHEN", kAny, "auto, always or never",
     [](Options &to, Value value) {
       to.colour = value.choice<ColourChoice>({"auto", "always", "never"});
     }},
    {"--static", "", kCheck, "--check: do not run the scripts",
     [](Options &to, Value) { to.staticOnly = true; }},
    {"--require-run", "", kCheck, "--check: a script that does not run to its end is an error",
     [](Options &to, Value) { to.overrides.severities[rule::kNotRun] = Severity::Error; }},
    {"--verify", "", kCheck, "--check: execute the payload before and after the script",
     [](Options &to, Value) { to.verify = true; }},
    {"--sizes", "[FUNCTION:]N,N", kExecutes,
     "executing: dynamic sizes and index arguments; repeatable", setForExecution},
    {"--seed", "N", kExecutes, "executing: the seed of the inputs (default 1)", setForExecution},
    {"--rtol", "NUMBER", kExecutes, "executing: the relative tolerance (default: by type)",
     setForExecution},
    {"--atol", "NUMBER", kExecutes, "executing: the absolute tolerance (default: by type)",
     setForExecution},
    {"--reproducer", "FOLDER", kCheck, "--verify: write each difference there, for mlir-runner",
     [](Options &to, Value value) { to.reproducerFolder = value.text; }},
    {"--trials", "N", kTune, "--tune: try N candidates at most (default 100)",
     [](Options &to, Value value) { to.trials = value.number(1, kMostTrials); }},
    {"--fix", "", kCheck | kTune, "apply the safe fixes, or write the best knobs",
     [](Options &to, Value) { to.fix = true; }},
    {"--unsafe-fixes", "", kCheck, "--fix: also apply those that may change it",
     [](Options &to, Value) { to.unsafeFixes = true; }},
    {"--werror", "", kCheck, "--check: exit with 1 on warnings too",
     [](Options &to, Value) { to.warningsAreErrors = true; }},
    {"-j", "N", kOnFiles, "run N scripts at once (default: one for each core)",
     [](Options &to, Value value) { to.jobs = value.number(1, kMaxJobs); }},
    {"--line", "N", kPreview, "--preview: stop after the step on this line",
     [](Options &to, Value value) { to.line = value.number(1, INT32_MAX); }},
    {"--diff", "", kPreview, "--preview: show what the step or the script changed",
     [](Options &to, Value) { to.diff = true; }},
    {"--loops", "", kPreview, "--preview: show the loop nests in place of the IR",
     [](Options &to, Value) { to.loops = true; }},
    {"--matchers", "", bit(Command::Trace),
     "--trace: show which matcher took each op, or why none did",
     [](Options &to, Value) { to.matchers = true; }},
    {"--load-dialect-plugin", "FILE", kAny, "load dialects from a shared library; repeatable",
     [](Options &to, Value value) { to.toolchain.dialectPlugins.push_back(value.text.str()); }},
    {"--load-pass-plugin", "FILE", kAny, "load passes from a shared library; repeatable",
     [](Options &to, Value value) { to.toolchain.passPlugins.push_back(value.text.str()); }},
    {"--no-sandbox", "", kAny, "let scripts write files and start programs",
     [](Options &to, Value) { to.policy.sandbox = false; }},
    {"--max-file-size", "MB", kAny, "limit the size of a file (default 1024)",
     [](Options &to, Value value) { to.policy.fileMegabytes = value.number(1, kMaxMegabytes); }},
    {"--max-nesting", "N", kAny, "limit the depth of brackets (default 1000)",
     [](Options &to, Value value) { to.policy.nesting = value.number(1, INT32_MAX); }},
    {"--max-output", "MB", kAny, "limit what one run prints (default 256)",
     [](Options &to, Value value) { to.policy.outputMegabytes = value.number(1, kMaxMegabytes); }},
    {"--max-findings", "N", kAny, "limit the findings of one file (default 10000)",
     [](Options &to, Value value) { to.policy.findings = value.number(1, INT32_MAX); }},
    {"--max-message-size", "MB", kServe, "--stdio: limit a message's size (default 256)",
     [](Options &to, Value value) { to.policy.messageMegabytes = value.number(1, kMaxMegabytes); }},
    {"--max-json-depth", "N", kServe, "--stdio: limit a message's depth (default 128)",
     [](Options &to, Value value) { to.policy.jsonDepth = value.number(16, kMaxJsonDepth); }},
});

[[noreturn]] void rejectOption(StringRef name) {
  NearestName nearest(name);
  for (const CommandSpec &spec : kCommands)
    nearest.consider(spec.name);
  for (const OptionSpec &spec : kOptions)
    if (spec.name.starts_with("--"))
      nearest.consider(spec.name);
  const std::optional<std::string> &best = nearest.best();
  throw Failure("unknown option " + name.str() +
                (best ? "; did you mean " + *best + "?" : "; --help lists the options"));
}

void checkOperands(const Options &options, const std::string &command) {
  std::size_t count = options.operands.size();
  if (options.command == Command::Serve && count > 0)
    throw Failure("say what to do with " + options.operands[0] + ": --check, --preview or --trace");
  if (options.command == Command::Check && count == 0)
    throw Failure("--check needs a file, a folder or - for standard input");
  if ((bit(options.command) & kOnOneFile) != 0 && count != 1)
    throw Failure(command + " needs exactly one file");
  if (options.command == Command::Explain && count > 1)
    throw Failure("--explain takes one rule at most");
  if (llvm::is_contained(options.operands, ""))
    throw Failure("an argument of " + command + " is empty");
}

void checkCombination(const Options &options, const std::string &command,
                      llvm::ArrayRef<const OptionSpec *> given) {
  for (const OptionSpec *option : given) {
    if ((option->commands & bit(options.command)) != 0)
      continue;
    std::vector<StringRef> fitting;
    for (const CommandSpec &spec : kCommands)
      if ((option->commands & bit(spec.command)) != 0)
        fitting.push_back(spec.name);
    throw Failure(option->name.str() + " goes with " + llvm::join(fitting, " or "));
  }
  if (options.command != Command::Check && options.format > Format::Json)
    throw Failure(command + " prints text or json");
  if (options.staticOnly && options.overrides.severities.contains(rule::kNotRun))
    throw Failure("give --static or --require-run, not both");
  if (options.staticOnly && options.verify)
    throw Failure("give --static or --verify, not both");
  for (const OptionSpec *option : given)
    if (options.command == Command::Check && !options.verify &&
        (option->commands == kExecutes || option->name == "--reproducer"))
      throw Failure(option->name.str() + " goes with --verify");
  const std::string &driver = options.overrides.driver;
  if (driver.empty() && !options.overrides.driverArguments.empty())
    throw Failure("--driver-args goes with --driver");
  if (std::string problem = driver.empty() ? "" : findProgram(driver).problem; !problem.empty())
    throw Failure("cannot start the driver " + driver + ": " + problem);
  if (options.unsafeFixes && !options.fix)
    throw Failure("--unsafe-fixes goes with --fix");
  if (options.fix && llvm::is_contained(options.operands, "-"))
    throw Failure("--fix rewrites files, so it cannot read standard input");
}

/// A comma in brackets does not separate, so that a value can be a list.
void listDefineChoices(Options &options) {
  for (auto &[name, value] : options.overrides.defines) {
    std::vector<StringRef> values = splitOutside(value, ',');
    if (values.size() < 2)
      continue;
    options.defineChoices[name].assign(values.begin(), values.end());
    value = options.defineChoices[name].front();
  }
}

} // namespace

Options parseOptions(std::span<const std::string_view> arguments) {
  Options options;
  options.jobs = std::min(llvm::hardware_concurrency().compute_thread_count(), kMaxJobs);
  const CommandSpec *chosen = nullptr;
  std::vector<const OptionSpec *> given;

  for (std::size_t index = 0; index < arguments.size(); ++index) {
    StringRef argument = arguments[index] == "-h" ? "--help" : arguments[index];
    if (argument == "--") {
      for (std::string_view operand : arguments.subspan(index + 1))
        options.operands.emplace_back(operand);
      break;
    }
    if (argument == "-" || !argument.starts_with('-')) {
      options.operands.push_back(argument.str());
      continue;
    }

    auto [name, value] = argument.split('=');
    if (argument.starts_with("-j") && llvm::all_of(argument.drop_front(2), llvm::isDigit))
      std::tie(name, value) = std::pair(argument.take_front(2), argument.drop_front(2));
    bool hasValue = name != argument;
    const auto *command = std::ranges::find(kCommands, name, &CommandSpec::name);
    const auto *option = std::ranges::find(kOptions, name, &OptionSpec::name);

    if (command != kCommands.end()) {
      if (command->command == Command::Help || command->command == Command::Version)
        return {.command = command->command};
      if (chosen && chosen != command)
        throw Failure(("give " + chosen->name + " or " + name + ", not both").str());
      chosen = command;
      if (hasValue)
        options.operands.push_back(value.str());
      continue;
    }
    if (option == kOptions.end())
      rejectOption(name);
    if (option->value.empty() && hasValue)
      throw Failure(name.str() + " takes no value");
    if (!option->value.empty() && !hasValue && index + 1 < arguments.size() &&
        (!arguments[index + 1].starts_with("--") || name == "--driver-args"))
      value = arguments[++index];
    if (!option->value.empty() && value.empty())
      throw Failure((name + " needs a value: " + name + " " + option->value).str());
    option->apply(options, {name, value});
    given.push_back(option);
  }

  if (chosen)
    options.command = chosen->command;
  else if (options.fix || options.verify)
    options.command = Command::Check;
  std::string command = chosen ? chosen->name.str() : "--check";
  checkOperands(options, command);
  checkCombination(options, command, given);
  if (options.command == Command::Tune)
    listDefineChoices(options);
  return options;
}

std::string helpText() {
  std::string text = "A language server and checker for MLIR Transform dialect scripts.\n\n"
                     "Usage: transform-lsp [COMMAND] [OPTION...]\n\nCommands:\n";
  auto addRow = [&](StringRef name, StringRef value, StringRef help) {
    constexpr std::size_t kColumn = 30;
    std::string left = ("  " + name + " " + value).str();
    left.resize(kColumn, ' ');
    text += left + help.str() + "\n";
  };
  for (const CommandSpec &spec : kCommands)
    addRow(spec.name, spec.operands, spec.help);
  text += "\nOptions:\n";
  for (const OptionSpec &spec : kOptions)
    addRow(spec.name, spec.value, spec.help);
  return text + "\nExit status: 0 no errors; 1 errors in the input; 2 wrong usage, an unreadable\n"
                "path or a fault of the tool.\n";
}

} // namespace tlsp::cli
