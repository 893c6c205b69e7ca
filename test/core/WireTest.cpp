#include "core/jobs/Wire.h"
#include "core/project/Inputs.h"
#include "core/query/Queries.h"

#include <gtest/gtest.h>

namespace tlsp {
namespace {

TEST(Wire, CarriesNestedValues) {
  Step step{.id = 7, .opName = "transform.print", .payloadOps = 3, .output = "text"};
  step.associations.push_back({.name = "%h", .items = {{.id = 9, .source = Span{1, {2, 3}}}}});
  EXPECT_EQ(wire::decode<Step>(wire::encode(step)), step);
}

TEST(Wire, CarriesFilesMapsAndVariants) {
  Inputs inputs{.files = {SourceFile("a.mlir", "text")}, .payload = 0};
  inputs.settings.severities = {{"crash", Severity::Hint}, {"timeout", std::nullopt}};
  auto [copy, query] = wire::decode<std::pair<Inputs, Query>>(
      wire::encode(inputs, Query(SectionQuery{{.render = {{.step = 5}}}})));
  EXPECT_EQ(copy.main().text(), "text");
  EXPECT_EQ(copy.settings, inputs.settings);
  EXPECT_EQ(std::get<SectionQuery>(query).request.render->step, 5U);
}

TEST(Wire, ADamagedCountAllocatesNoMoreThanTheInput) {
  EXPECT_EQ(wire::decode<std::vector<std::string>>("\xFF\xFF\xFF\xFF\x01").size(), 1U);
}

} // namespace
} // namespace tlsp
