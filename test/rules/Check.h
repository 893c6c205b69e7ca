#pragma once

#include "core/rules/Rule.h"
#include "test/support/Analyse.h"

#include <filesystem>

namespace tlsp::test {

/// What `--check` reports for this text, as if it were saved at `path`.
Analysed check(std::string text, const std::filesystem::path &path = {},
               const Overrides &overrides = {});

/// Applies each fix on its own and checks the result: the finding must be gone, and the text must
/// be no harder to read than it was.
void expectFixesWork(const Analysed &before, const Overrides &overrides = {});

/// The `.mlir` files of a folder of the source tree, by name.
std::vector<std::string> fixturesIn(const std::string &folder);
/// A fixture's name as GoogleTest allows it.
std::string testNameOf(const testing::TestParamInfo<std::string> &info);

/// Compares a file of the source tree with what it should hold. With `TLSP_UPDATE=1` in the
/// environment, rewrites it instead.
void expectFileHolds(const std::filesystem::path &path, const std::string &text);

} // namespace tlsp::test
