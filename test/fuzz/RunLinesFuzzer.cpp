// Any RUN lines split into commands whose words, and the settings taken from them, lie in the text.

#include "core/project/RunLines.h"
#include "core/syntax/LitScript.h"
#include "test/fuzz/Layers.h"

namespace tlsp::fuzz {

void check(std::string_view input) {
  Outline outline(SourceFile(kScriptPath, std::string(input)));
  for (const ShellPipeline &pipeline : readLitScript(outline)) {
    REQUIRE(!pipeline.empty());
    for (const ShellCommand &command : pipeline) {
      REQUIRE(!command.empty());
      for (const ShellWord &word : command) {
        REQUIRE(!word.text.empty() && word.offsets.size() == word.text.size());
        REQUIRE(liesIn(word.rangeOf(word.text), input));
      }
    }
  }
  for (const char *driver : {"", "mlir-opt"}) {
    RunLineSettings read = readRunLines(outline, {.drivers = {"acme-opt"}, .driver = driver});
    checkLayer(read.layer, input);
    checkLinks(read.links, input);
  }
}

} // namespace tlsp::fuzz
