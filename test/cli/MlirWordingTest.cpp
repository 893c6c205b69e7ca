#include "core/ir/MlirWording.h"

#include "test/cli/Tool.h"

#include <regex>

namespace tlsp::test {
namespace {

using namespace wording;

struct Mistake {
  std::vector<llvm::StringRef> phrases;
  std::string text;
};

std::string withHelper(const std::string &body, const std::string &helper) {
  return script(body, kMatmulPayload, "transform.named_sequence " + helper + "\n");
}

std::vector<Mistake> mistakes() {
  const std::string match =
      R"(%all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
         %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
         %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
      )";
  const std::string generalize = "transform.structured.generalize %mm : (!op) -> !op\n";
  const std::string call = match + "transform.include @h failures(propagate) (%mm) : (!op) -> ()";
  const std::string bufferize =
      match + "transform.bufferization.one_shot_bufferize %fn : (!op) -> !op";
  const std::string yield = "{\n transform.yield\n }";
  return {
      {{kExactly1},
       script(match + "transform.structured.pack %all packed_sizes = [8] : (!op) -> !op")},
      {{kNotBufferized},
       script(bufferize, "func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {\n"
                         "%r = arith.negf %t : tensor<4xf32>\n return %r : tensor<4xf32> }")},
      {{kNotEquivalent},
       script(bufferize, "func.func @f(%t: tensor<4xf32>, %u: tensor<4xf32>, %n: index) {\n"
                         "scf.for %i = %n to %n step %n iter_args(%a = %t) -> tensor<4xf32> {\n"
                         "scf.yield %u : tensor<4xf32> }\n return }")},
      {{kUndeclaredValue}, script("transform.print %none : !op")},
      {{kNoEntryPoint}, "func.func private @f()"},
      {{kUndefinedAlias}, "func.func private @f(!none)"},
      {{kUndefinedBlock}, "func.func @f() { cf.br ^none }"},
      {{kEmptyFunctionBody}, "func.func @f() {}"},
      {{kCustomOp, kExpectedToken}, script("transform.apply_cse %root : !op")},
      {{kExpectedColon}, script("transform.apply_cse to %root")},
      {{kOtherTypeThanBefore, kVersus}, script("transform.print %root : !value")},
      {{kOutputShape},
       "func.func @f(%t: tensor<4xf32>) { tensor.expand_shape %t [[0, 1]] : tensor<4xf32> into "
       "tensor<2x2xf32> }"},
      {{kOpName, kParent}, script("transform.match.structured.rank %root : (!op) -> !param")},
      {{kOperand, kMustBeHandleTo},
       script(match + "transform.loop.peel %mm : (!op) -> (!op, !op)")},
      {{kResult},
       script(match +
              "transform.structured.tile_using_for %mm tile_sizes [1, 1] : (!op) -> (!op, !op)")},
      {{kExpected, kResults}, script(match + "%p = transform.structured.pad %mm : (!op) -> !op")},
      {{kTerminator},
       script("%r = transform.sequence -> !op failures(propagate) { ^bb0(%a: !op): }")},
      {{kYield},
       script("%r = transform.foreach %root : !op -> !op { ^bb0(%a: !op): transform.yield }")},
      {{kInterchange, kPermutation},
       script(match +
              "transform.structured.interchange %mm iterator_interchange = [1] : (!op) -> !op")},
      {{kWithNamedSequence}, "module { transform.named_sequence @s() { transform.yield } }"},
      {{kSecondConsumer},
       script("transform.sequence failures(propagate) { ^bb0(%mm: !op):\n" + generalize +
              generalize + "}")},
      {{kAnnotationMissing}, withHelper("", "private @h(!op)")},
      {{kBothAnnotations},
       withHelper(call, "@h(%mm: !op {transform.readonly, transform.consumed}) " + yield)},
      {{kConsumedInBody},
       withHelper(call, "@h(%mm: !op {transform.readonly}) {" + generalize + "transform.yield }")},
      {{kNotConsumedInBody}, withHelper("", "@h(%mm: !op {transform.consumed}) " + yield)},
      {{kFailedToApply}, script(match + "transform.structured.decompose %mm : (!op) -> !op")},
      {{kExactlyOne},
       script(match + "transform.structured.match ops{[\"a.b\"]} in %all : (!op) -> !op")},
      {{kSingle}, script(match + "transform.match.operation_name %all [\"a.b\"] : !op")},
      {{kNoSuchOption},
       script(match + "transform.apply_registered_pass \"canonicalize\" with options = "
                      "{\"none\" = 1} to %fn : (!op) -> !op")},
      {{kRedefinition}, withHelper("", "@__transform_main() " + yield)},
      {{kOperandCount},
       withHelper(call, "@h(%a: !op {transform.readonly}, %b: !op {transform.readonly}) " + yield)},
      {{kRecursion, kOnRecursionStack},
       withHelper("transform.include @h failures(propagate) () : () -> ()",
                  "@h() { transform.include @i failures(propagate) () : () -> ()\n"
                  "transform.yield }\n transform.named_sequence @i() {\n"
                  "transform.include @h failures(propagate) () : () -> ()\n transform.yield }")},
      {{kNoMatchOp},
       withHelper(match + "transform.foreach_match in %fn @h -> @h2 : (!op) -> !op",
                  "@h2() " + yield +
                      "\n transform.named_sequence @h(%a: !op {transform.readonly}) {\n"
                      "transform.structured.match in %a : (!op) -> !op\n transform.yield }")},
      {{kInvalidatedHandle, kInvalidatedBy}, script(match + generalize + generalize)},
      {{kAncestorFirst},
       script(match + "%both = transform.merge_handles %fn, %mm : !op\n"
                      "transform.structured.generalize %both : (!op) -> !op")},
      {{kRepeatedOperand, kRepeatedEntity},
       script(match + "%both = transform.merge_handles %mm, %mm : !op\n"
                      "transform.structured.generalize %both : (!op) -> !op")},
  };
}

class MlirWording : public Tool {
protected:
  /// Without the quoted source, which could hold the phrase itself.
  std::string said(std::vector<std::string> arguments) const {
    arguments.emplace_back("--mlir-print-op-on-diagnostic=false");
    const std::string err = runMlirOpt(std::move(arguments)).err;
    const std::regex message("(error|warning|note): .*");
    std::string messages;
    for (std::sregex_iterator found(err.begin(), err.end(), message), end; found != end; ++found)
      messages += found->str() + "\n";
    return messages;
  }
};

TEST_F(MlirWording, MlirOptSaysEveryPhrase) {
  std::set<std::string> provoked;
  auto expect = [&](llvm::StringRef phrase, const std::string &messages) {
    EXPECT_THAT(messages, testing::HasSubstr(phrase.str()));
    provoked.insert(phrase.str());
  };
  for (const Mistake &mistake : mistakes()) {
    SCOPED_TRACE(mistake.text);
    folder.write("a.mlir", mistake.text);
    const std::string messages = said({"a.mlir", "--transform-interpreter"});
    for (llvm::StringRef phrase : mistake.phrases)
      expect(phrase, messages);
  }

  folder.write("foreign.mlir", "\"acme.op\"() : () -> ()");
  runMlirOpt({"foreign.mlir", "--allow-unregistered-dialect", "--emit-bytecode", "-o", "a.mlirbc"});
  expect(kUnknownDialect, said({"a.mlirbc"}));

  folder.write("print.mlir", script("transform.print"));
  for (llvm::StringRef phrase : {kPrintHeader, kTopLevel})
    expect(phrase, runMlirOpt({"print.mlir", "--transform-interpreter"}).out);

  folder.write("conflict.mlir", R"(
    func.func @f(%t: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
      %new = tensor.insert %v into %t[%i] : tensor<4xf32>
      return %t, %new : tensor<4xf32>, tensor<4xf32>
    })");
  for (llvm::StringRef phrase : {kConflictRead, kConflictWrite})
    expect(phrase,
           runMlirOpt({"conflict.mlir", "--one-shot-bufferize=bufferize-function-boundaries "
                                        "test-analysis-only print-conflicts"})
               .out);

  // Each library is valid, and together they recurse.
  auto library = [&](const std::string &own, const std::string &other) {
    folder.write(own + ".mlir", "module attributes {transform.with_named_sequence} {\n"
                                "transform.named_sequence private @" +
                                    other +
                                    "()\n"
                                    "transform.named_sequence @" +
                                    own + "() {\n transform.include @" + other +
                                    " failures(propagate) () : () -> ()\n transform.yield } }");
  };
  library("one", "two");
  library("two", "one");
  expect(
      kInvalidAfterMerge,
      said({"one.mlir", "--transform-preload-library=transform-library-paths=one.mlir,two.mlir"}));

  const std::string header = readFile(sourcePath("core/ir/MlirWording.h"));
  const std::regex definition("constexpr Phrase k");
  EXPECT_EQ(std::distance(std::sregex_iterator(header.begin(), header.end(), definition), {}),
            std::ssize(provoked))
      << "each phrase needs a mistake that provokes it";
}

} // namespace
} // namespace tlsp::test
