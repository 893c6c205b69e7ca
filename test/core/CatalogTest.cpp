#include "core/catalog/Snippet.h"
#include "core/catalog/Syntax.h"
#include "core/ir/Context.h"
#include "core/ir/LiveCatalog.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

namespace tlsp {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;

mlir::MLIRContext &context() {
  static auto made = llvm::cantFail(createContext({}));
  return *made;
}

const Catalog &catalog() {
  static const Catalog kLive = [] {
    Catalog live = builtinCatalog();
    addRegistered(live, context());
    return live;
  }();
  return kLive;
}

const OpInfo &op(const std::string &name) {
  const OpInfo *found = catalog().findOp(name);
  if (!found)
    throw std::runtime_error("no op " + name);
  return *found;
}

/// MLIR's complaint about the op's snippet, filled in with its defaults; empty if it parses.
std::string parseSnippet(const OpInfo &info, std::optional<std::uint32_t> namedResults = {}) {
  std::string arguments;
  std::string snippet =
      snippetOf(info, {namedResults,
                       [&](const ValueInfo &operand) {
                         SnippetHandle handle{"%in_" + operand.name, defaultTypeOf(operand)};
                         arguments += ", " + handle.name + ": " + handle.type;
                         return handle;
                       },
                       [](const std::string &wanted) { return wanted; }});
  if (snippet.empty())
    return info.name + " has no snippet";
  std::string statement =
      (namedResults ? "%r:" + std::to_string(*namedResults) + " = " : "") + fillSnippet(snippet);
  std::string text = info.name == "transform.named_sequence"
                         ? statement
                         : "transform.named_sequence @s(%unused: !transform.any_op" + arguments +
                               ") {\n" + statement + "\ntransform.yield\n}";
  std::string complaint;
  mlir::ScopedDiagnosticHandler handler(&context(), [&](mlir::Diagnostic &diagnostic) {
    complaint = statement + ": " + diagnostic.str();
  });
  mlir::Block block;
  if (failed(mlir::parseSourceString(text, &block, mlir::ParserConfig(&context(), false))))
    return complaint;
  // Each attribute that the op requires is there.
  block.walk([&](mlir::Operation *parsed) {
    if (parsed->getName().getStringRef() == info.name)
      for (const AttributeInfo &attribute : info.attributes)
        if (attribute.required && attribute.storage != "UnitAttr" &&
            !parsed->getAttr(attribute.name))
          complaint = statement + " lacks " + attribute.name;
  });
  return complaint;
}

TEST(Catalog, DocumentsEveryRegisteredOp) {
  std::vector<std::string> missing;
  for (const OpInfo &info : catalog().ops)
    if (info.registered && !builtinCatalog().findOp(info.name))
      missing.push_back(info.name);
  // These two have no TableGen definition.
  EXPECT_THAT(missing, testing::ElementsAre("affine.dma_start", "affine.dma_wait"));
  EXPECT_TRUE(op("linalg.matmul").registered);
  EXPECT_EQ(op("arith.addi").summary, "integer addition operation");
  EXPECT_THAT(op("arith.addi").description, HasSubstr("\n```mlir\n"));
}

TEST(Catalog, AsksOpsForTheirEffects) {
  EXPECT_EQ(op("transform.structured.tile_using_for").operands[0].effect, OperandEffect::Consumes);
  EXPECT_EQ(op("transform.structured.tile_using_for").operands[1].effect, OperandEffect::Reads);
  const OpInfo &fuse = op("transform.structured.fuse_into_containing_op");
  EXPECT_EQ(fuse.operands[0].effect, OperandEffect::Consumes);
  EXPECT_EQ(fuse.operands[1].effect, OperandEffect::Reads);
  EXPECT_EQ(op("transform.structured.bufferize_to_allocation").operands[0].effectUnless,
            "bufferize_destination_only");
}

TEST(Catalog, ClaimsNoEffectThatDependsOnABodyOrCallee) {
  std::vector<std::string> unknown;
  for (const OpInfo &info : catalog().ops)
    if (info.role == OpRole::Transform && !info.operands.empty() &&
        info.operands[0].effect == OperandEffect::Unknown)
      unknown.push_back(info.name);
  EXPECT_THAT(unknown,
              testing::ElementsAre("transform.alternatives", "transform.foreach",
                                   "transform.include", "transform.sequence",
                                   "transform.tune.alternatives", "transform.with_pdl_patterns"));
}

TEST(Catalog, KnowsRolesAndKinds) {
  EXPECT_TRUE(op("transform.loop.unroll").appliesToEach);
  EXPECT_FALSE(op("transform.split_handle").appliesToEach);
  EXPECT_TRUE(op("transform.match.operation_name").isMatcher);
  EXPECT_EQ(op("transform.apply_patterns.canonicalization").role, OpRole::Pattern);
  EXPECT_EQ(op("transform.structured.lower_pack").operands[0].payloadOp, "linalg.pack");
  EXPECT_EQ(defaultTypeOf(op("transform.get_defining_op").operands[0]), "!transform.any_value");
}

TEST(Catalog, ListsPassesAndPipelines) {
  ASSERT_TRUE(catalog().findPass("canonicalize"));
  EXPECT_THAT(catalog().findPass("canonicalize")->options,
              Contains(Field(&PassOptionInfo::name, "max-iterations")));
  EXPECT_TRUE(catalog().findPass("buffer-deallocation-pipeline"));
}

TEST(Catalog, ShowsSyntax) {
  EXPECT_EQ(syntaxOf(op("transform.loop.unroll")).text,
            "transform.loop.unroll %target {factor} : type(target)");
  EXPECT_EQ(syntaxOf(op("transform.structured.tile_using_for")).text,
            "%tiled_linalg_op, %loops... = transform.structured.tile_using_for %target tile_sizes "
            "[integer or %handle, ...] (interchange = $interchange)? : (operand types) -> result "
            "types");
}

TEST(Catalog, EveryTransformOpHasASnippetThatParses) {
  std::size_t checked = 0;
  for (const OpInfo &info : catalog().ops) {
    if (info.role == OpRole::Payload || !info.registered)
      continue;
    ++checked;
    EXPECT_EQ(parseSnippet(info), "");
  }
  EXPECT_GT(checked, 200U);
}

TEST(Catalog, SnippetsFitTheResultsThatAreNamed) {
  for (const char *name : {"structured.tile_using_for", "split_handle", "include", "foreach",
                           "sequence", "alternatives", "foreach_match", "match.structured"})
    EXPECT_EQ(parseSnippet(op(std::string("transform.") + name), 3), "");
}

} // namespace
} // namespace tlsp
