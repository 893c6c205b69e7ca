#include "test/project/Open.h"

namespace tlsp::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::StartsWith;

class JsonComments : public ProjectTest {
protected:
  Project openWith(const std::string &text) const {
    folder.write(".transform-lsp.json", text);
    return open("");
  }
};

TEST_F(JsonComments, MayStandAnywhereButInAString) {
  Project project = openWith("// \"é\r{ /* a\n \" */ \"version\"/**/:/***/1// b\n"
                             R"(, "entryPoint": "a//b\"/*c*/\\" /* d */ } // e)");
  EXPECT_THAT(problems(project), IsEmpty());
  EXPECT_EQ(project.inputs.settings.entryPoint, R"(a//b"/*c*/\)");
}

TEST_F(JsonComments, DoNotMoveAMistake) {
  EXPECT_THAT(problems(openWith(R"({"version": 1, // é
    /* "a": 1, */ "rum": true, "timeout": /* 5 */ 0/* s */})")),
              ElementsAre(StartsWith("warning <rum>"), StartsWith("error <0> 'timeout'")));
}

TEST_F(JsonComments, DoNotHideATrailingComma) {
  EXPECT_THAT(problems(openWith("{\"version\": 1, // \"run\": false\n}")),
              ElementsAre(EndsWith("no comma may come before a closing bracket")));
  EXPECT_THAT(problems(openWith("{\"version\": 1 // ,\n}")), IsEmpty());
}

TEST_F(JsonComments, MustBeClosed) {
  Project project = openWith(R"({"version": 1 /*/ })");
  ASSERT_THAT(problems(project), ElementsAre(EndsWith("this comment is not closed")));
  EXPECT_EQ(project.findings[0].span.range.begin, 14U);
}

} // namespace
} // namespace tlsp::test
