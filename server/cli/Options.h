#pragma once

#include "core/project/Overrides.h"
#include "core/project/Policy.h"
#include "core/project/Toolchain.h"
#include "core/tune/Tuner.h"

#include <span>
#include <stdexcept>

namespace tlsp::cli {

enum ExitStatus : std::uint8_t { kClean = 0, kInputErrors = 1, kCannotProceed = 2 };

/// Wrong usage, an unreadable path or a fault of the tool: ends the command with `kCannotProceed`.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Command : std::uint8_t {
  Serve,
  Check,
  Preview,
  Trace,
  Bench,
  Tune,
  Explain,
  Version,
  Help
};
enum class Format : std::uint8_t { Text, Json, Sarif, Github };
enum class ColourChoice : std::uint8_t { Auto, Always, Never };

struct Options {
  Command command = Command::Serve;
  /// Paths, or the rule to explain.
  std::vector<std::string> operands;
  Overrides overrides;
  Toolchain toolchain;
  Policy policy;
  Format format = Format::Text;
  ColourChoice colour = ColourChoice::Auto;
  bool staticOnly = false;
  bool verify = false;
  /// Empty for none.
  std::string reproducerFolder;
  /// With `--tune`, these stand for the `--define` options that list several values.
  DefineChoices defineChoices;
  std::size_t trials = kDefaultTrials;
  bool fix = false;
  bool unsafeFixes = false;
  bool warningsAreErrors = false;
  bool diff = false;
  bool loops = false;
  bool matchers = false;
  /// From 1.
  std::optional<std::uint32_t> line;
  unsigned jobs = 1;
};

/// `arguments` lacks the program's name. Throws `Failure`.
Options parseOptions(std::span<const std::string_view> arguments);
std::string helpText();

} // namespace tlsp::cli
