#include "test/support/Paths.h"

#include "llvm/Support/Program.h"

#include <gtest/gtest.h>

namespace tlsp::test {
namespace {

std::string documentedSetUp() {
  std::string page = readFile(sourcePath("docs/editors.md"));
  std::size_t begin = page.find('\n', page.find("```lua"));
  return page.substr(begin, page.find("```", begin) - begin);
}

TEST(Neovim, WorksWithTheDocumentedSetUp) {
  llvm::ErrorOr<std::string> nvim = llvm::sys::findProgramByName("nvim");
  if (!nvim)
    GTEST_SKIP() << "nvim is not on PATH; scripts/test installs it";
  ScratchFolder home;
  std::string setUp = home.write("init.lua", documentedSetUp());
  std::string file = home.write("mlp.mlir", readFile(sourcePath("examples/mlp.mlir")));
  std::string steps = sourcePath("test/lsp/neovim.lua");
  std::string log = home.path() / "log";
  std::string path = "PATH=" + builtPath("bin").string() + ":/usr/bin:/bin";
  std::string homeVariable = "HOME=" + home.path().string();
  std::vector<llvm::StringRef> environment{path, homeVariable};
  constexpr unsigned kSeconds = 300;
  int status = llvm::sys::ExecuteAndWait(
      *nvim, {"nvim", "--headless", "-n", "-i", "NONE", "-u", setUp, "-l", steps, file},
      environment, {llvm::StringRef(), llvm::StringRef(log), llvm::StringRef(log)}, kSeconds);
  EXPECT_EQ(status, 0) << readFile(log);
  EXPECT_NE(readFile(log).find("all steps passed"), std::string::npos) << readFile(log);
}

} // namespace
} // namespace tlsp::test
