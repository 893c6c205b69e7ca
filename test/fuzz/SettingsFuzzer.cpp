// The input is read as a project file, and as a script with settings and `expected-*` comments.

#include "core/project/Expectations.h"
#include "core/project/Files.h"
#include "core/project/Placeholders.h"
#include "core/project/ProjectFile.h"
#include "core/project/SettingsComments.h"
#include "test/fuzz/Layers.h"

namespace tlsp::fuzz {
namespace {

void checkProjectFile(const std::string &text) {
  ProjectFileSettings read = readProjectFile({"/project/.transform-lsp.json", text}, kScriptPath);
  checkLayer(read.layer, text);
  for (const Finding &finding : read.findings)
    checkFinding(finding, text);
}

void checkComments(const std::string &text) {
  Outline outline(SourceFile(kScriptPath, text));
  SettingsComments read = readSettingsComments(outline);
  checkLayer(read.layer, text);
  checkLinks(read.links, text);
  for (const IgnoredRule &ignored : read.ignored)
    REQUIRE(liesIn(ignored.range, text));
  for (const Finding &finding : read.findings)
    checkFinding(finding, text);
  for (const Expectation &expectation : readExpectations(outline)) {
    REQUIRE(liesIn(expectation.range, text));
    REQUIRE(expectation.acceptsMessage(expectation.text) || expectation.isRegex);
  }
  if (std::optional<Range> placeholder = findPlaceholder(outline, {0, outline.file.size()}))
    REQUIRE(liesIn(*placeholder, text) && !placeholder->empty());
}

} // namespace

void check(std::string_view input) {
  ReadResult result = decodeFile(kScriptPath, std::string(input));
  const auto *decoded = std::get_if<DecodedFile>(&result);
  if (!decoded)
    return;
  const std::string text(decoded->source.text());
  // `--fix` writes a file back this way.
  REQUIRE(encodeText(text, decoded->encoding) == input);
  checkProjectFile(text);
  checkComments(text);
}

} // namespace tlsp::fuzz
