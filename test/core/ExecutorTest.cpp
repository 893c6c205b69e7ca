#include "core/verify/Verification.h"
#include "test/support/Analyse.h"

#include <gmock/gmock.h>

// What executing keeps from one edit to the next.
namespace tlsp::test {
namespace {

ProjectRef tiledBy(int size, const std::string &payload = kMatmulPayload) {
  return projectOf(script(R"(
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tiled, %loop = transform.structured.tile_using_for %mm tile_sizes [)" +
                              std::to_string(size) + "] : (!op) -> (!op, !op)",
                          payload));
}

VerifiedFunction verifyLayer(Executor &executor, const ProjectRef &project) {
  auto result = runToEnd(loop(), verify(executor, project, analyse(project), {}));
  return std::get<Verification>(result).sections.at(0).at(0);
}

struct Split {
  ChangedFunction function;
  std::uint64_t jobs;
};

Split split(Executor &executor, const ProjectRef &project) {
  std::uint64_t before = jobs().countFinishedJobs().value();
  auto found = runToEnd(loop(), executor.findChangedFunctions(project, 0));
  return {std::get<0>(found).at(0), jobs().countFinishedJobs().value() - before};
}

TEST(Executor, CompilesOnlyTheSideThatAnEditChanged) {
  Executor executor(jobs());
  EXPECT_EQ(verifyLayer(executor, tiledBy(8)).compilations, 2U);
  VerifiedFunction edited = verifyLayer(executor, tiledBy(16));
  EXPECT_EQ(edited.verdict, execute::Verdict::Same);
  EXPECT_EQ(edited.compilations, 1U);
  EXPECT_EQ(verifyLayer(executor, tiledBy(8)).compilations, 0U);
}

TEST(Executor, TakesTheOriginalApartAgainOnlyIfItChanged) {
  Executor executor(jobs());
  Split first = split(executor, tiledBy(8));
  Split second = split(executor, tiledBy(16));
  EXPECT_EQ(second.jobs, first.jobs - 1);
  EXPECT_EQ(second.function.before.text, first.function.before.text);
  EXPECT_NE(second.function.after.text, first.function.after.text);

  std::string payload = kMatmulPayload;
  payload.replace(payload.find("0.0"), 3, "2.5");
  Split third = split(executor, tiledBy(16, payload));
  EXPECT_EQ(third.jobs, first.jobs);
  EXPECT_THAT(third.function.before.text, testing::HasSubstr("2.5"));
}

TEST(KeptAnswers, DropsTheLeastRecentlyUsedAndRefusesWhatCannotFit) {
  KeptAnswers kept(10);
  kept.keep({0, 1}, "aaaa");
  kept.keep({0, 2}, "bbbb");
  ASSERT_TRUE(kept.find({0, 1}));
  kept.keep({0, 3}, "cccc");
  kept.keep({0, 4}, std::string(11, 'd'));
  EXPECT_THAT(kept.find({0, 1}), testing::Pointee(std::string("aaaa")));
  EXPECT_FALSE(kept.find({0, 2}));
  EXPECT_THAT(kept.find({0, 3}), testing::Pointee(std::string("cccc")));
  EXPECT_FALSE(kept.find({0, 4}));
}

} // namespace
} // namespace tlsp::test
