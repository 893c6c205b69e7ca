#include "transform-lsp/Main.h"

#include "server/ZeroedArenas.h"
#include "server/cli/Commands.h"
#include "server/cli/Console.h"
#include "server/lsp/Server.h"

#include "llvm/Config/llvm-config.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace tlsp {

/// Otherwise a channel to a job would get the number of a closed stream, and be read as input.
static void reserveStandardStreams() {
  for (int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", O_RDWR);
}

static int dispatch(const cli::Options &options) {
  using cli::Command;
  cli::Console out(STDOUT_FILENO, options.colour);
  switch (options.command) {
  case Command::Serve:
    if (isatty(STDIN_FILENO) != 0)
      cli::Console(STDERR_FILENO, options.colour)
          .complain("waiting for an LSP client on standard input; --help lists the other commands");
    return lsp::serve(options.toolchain, options.overrides);
  case Command::Check:
    return cli::runCheck(options);
  case Command::Preview:
    return cli::runPreview(options);
  case Command::Trace:
    return cli::runTrace(options);
  case Command::Bench:
    return cli::runBench(options);
  case Command::Tune:
    return cli::runTune(options);
  case Command::Explain:
    return cli::runExplain(options);
  case Command::Version:
    out.write("transform-lsp " TLSP_VERSION " (MLIR " LLVM_VERSION_STRING ")\n");
    break;
  case Command::Help:
    out.write(cli::helpText());
    break;
  }
  return cli::kClean;
}

int transformLspMain(int argc, char **argv, const mlir::DialectRegistry &registry) {
  reserveStandardStreams();
  zeroNewArenas();
  // A write past `ulimit -f` then fails with a message, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  cli::Console err(STDERR_FILENO, cli::ColourChoice::Auto);
  try {
    std::vector<std::string_view> arguments(argv + std::min(argc, 1), argv + argc);
    cli::Options options = cli::parseOptions(arguments);
    options.toolchain.dialects = &registry;
    policy() = options.policy;
    return dispatch(options);
  } catch (const cli::Failure &failure) {
    err.complain(failure.what());
  } catch (const std::exception &error) {
    err.complain(std::string("internal error: ") + error.what());
  }
  return cli::kCannotProceed;
}

} // namespace tlsp
