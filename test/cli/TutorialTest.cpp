// Follows docs/tutorial.md. An `mlir` block is the file that its first line names. In a `console`
// block each command has to print the lines below it, in order; `…` stands for any text.

#include "test/cli/Tool.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp::test {
namespace {

using Tutorial = Tool;

TEST_F(Tutorial, ItsCommandsPrintWhatItShows) {
  const std::string page = readFile(sourcePath("docs/tutorial.md"));
  unsigned commands = 0;
  bool isBlock = true;
  for (llvm::StringRef block : llvm::split(page, "```")) {
    if (!(isBlock = !isBlock))
      continue;
    auto [language, text] = block.split('\n');
    if (language == "mlir") {
      folder.write(text.split('\n').first.ltrim("/ ").str(), text);
      continue;
    }
    std::string printed;
    for (llvm::StringRef line : llvm::split(text.rtrim(), '\n')) {
      if (line.consume_front("$ ")) {
        ++commands;
        Outcome outcome = capture({"/bin/sh", "-c", R"(PATH=$0:$PATH EXAMPLES=$1; eval "$2" 2>&1)",
                                   builtPath("bin"), sourcePath("examples"), line.str()},
                                  "");
        ASSERT_LE(outcome.status, 1) << outcome.out;
        printed = outcome.out;
        continue;
      }
      for (llvm::StringRef piece : llvm::split(line, "…")) {
        std::size_t found = printed.find(piece);
        ASSERT_NE(found, std::string::npos) << line.str() << "\nis not in\n" << printed;
        printed.erase(0, found + piece.size());
      }
    }
  }
  EXPECT_EQ(commands, 8U);
}

} // namespace
} // namespace tlsp::test
