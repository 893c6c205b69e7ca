#include "core/ir/LiveCatalog.h"

#include "core/syntax/TokenReader.h"

#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"

namespace tlsp {

namespace transform = mlir::transform;
namespace {

/// An op of a plugin whose `.td` file we do not have.
OpInfo describe(mlir::RegisteredOperationName name) {
  OpInfo op{name.getStringRef().str()};
  if (name.hasInterface<transform::PatternDescriptorOpInterface>())
    op.role = OpRole::Pattern;
  else if (name.hasInterface<transform::ConversionPatternDescriptorOpInterface>())
    op.role = OpRole::ConversionPattern;
  else if (name.hasInterface<transform::TypeConverterBuilderOpInterface>())
    op.role = OpRole::TypeConverter;
  else if (name.hasInterface<transform::TransformOpInterface>())
    op.role = OpRole::Transform;
  op.appliesToEach = name.hasTrait<transform::TransformEachOpTrait>();
  op.isMatcher = name.hasInterface<transform::MatchOpInterface>();
  if (name.hasTrait<mlir::OpTrait::OneOperand>())
    op.operands.push_back({"operand"});
  if (name.hasTrait<mlir::OpTrait::OneResult>())
    op.results.push_back({"result"});
  for (mlir::StringAttr attribute : name.getAttributeNames())
    if (!attribute.getValue().ends_with("SegmentSizes"))
      op.attributes.push_back({attribute.str()});
  return op;
}

mlir::Type sampleType(const ValueInfo &value, mlir::MLIRContext *context) {
  if (!value.payloadOp.empty())
    return transform::OperationType::get(context, value.payloadOp);
  if (!value.takesOps && value.takesValues)
    return transform::AnyValueType::get(context);
  if (!value.takesOps && value.takesParams)
    return transform::AnyParamType::get(context);
  return transform::AnyOpType::get(context);
}

/// The effect on each operand of a sample that has one value for each, and this unit attribute.
/// Empty if the op's own code cannot cope with the sample.
std::vector<OperandEffect> sampleEffects(const OpInfo &op, mlir::RegisteredOperationName name,
                                         llvm::StringRef unit) {
  mlir::Builder builder(name.getContext());
  mlir::Block values;
  mlir::OperationState state(builder.getUnknownLoc(), name);
  for (const ValueInfo &operand : op.operands)
    state.addOperands(values.addArgument(sampleType(operand, name.getContext()), state.location));
  for (const ValueInfo &result : op.results)
    state.addTypes(sampleType(result, name.getContext()));
  for (std::size_t left = op.regions.size(); left > 0; --left)
    state.addRegion()->emplaceBlock();
  auto ones = [&](std::size_t count) {
    return builder.getDenseI32ArrayAttr(std::vector<std::int32_t>(count, 1));
  };
  if (name.hasTrait<mlir::OpTrait::AttrSizedOperandSegments>())
    state.addAttribute("operandSegmentSizes", ones(op.operands.size()));
  if (name.hasTrait<mlir::OpTrait::AttrSizedResultSegments>())
    state.addAttribute("resultSegmentSizes", ones(op.results.size()));
  if (!unit.empty())
    state.addAttribute(unit, builder.getUnitAttr());

  mlir::Operation *sample = mlir::Operation::create(state);
  std::vector<OperandEffect> found(op.operands.size(), OperandEffect::Unknown);
  bool answered = llvm::CrashRecoveryContext().RunSafely([&] {
    llvm::SmallVector<mlir::MemoryEffects::EffectInstance> effects;
    llvm::cast<mlir::MemoryEffectOpInterface>(sample).getEffectsOnResource(
        transform::TransformMappingResource::get(), effects);
    for (const auto &effect : effects) {
      auto value = llvm::dyn_cast_if_present<mlir::BlockArgument>(effect.getValue());
      if (!value || value.getOwner() != &values)
        continue;
      OperandEffect &slot = found[value.getArgNumber()];
      if (llvm::isa<mlir::MemoryEffects::Free>(effect.getEffect()))
        slot = OperandEffect::Consumes;
      else if (slot == OperandEffect::Unknown)
        slot = OperandEffect::Reads;
    }
  });
  sample->destroy();
  return answered ? found : std::vector<OperandEffect>();
}

void askEffects(OpInfo &op, mlir::RegisteredOperationName name) {
  // The effects of these are those of their callee or body, which a sample lacks.
  if (op.operands.empty() || !name.hasInterface<mlir::MemoryEffectOpInterface>() ||
      name.hasInterface<mlir::CallOpInterface>() ||
      name.hasInterface<mlir::RegionBranchOpInterface>() ||
      name.hasTrait<transform::PossibleTopLevelTransformOpTrait>())
    return;
  std::vector<OperandEffect> plain = sampleEffects(op, name, {});
  for (auto [operand, effect] : llvm::zip(op.operands, plain))
    operand.effect = effect;
  for (const AttributeInfo &attribute : op.attributes) {
    if (attribute.storage != "UnitAttr")
      continue;
    for (auto [operand, effect] : llvm::zip(op.operands, sampleEffects(op, name, attribute.name)))
      if (effect != operand.effect)
        operand.effectUnless = attribute.name;
  }
}

/// Options with their defaults, from the way a fresh pass prints: `name{a=1 b={x y}}`.
std::vector<PassOptionInfo> printedOptions(const mlir::PassInfo &pass) {
  mlir::OpPassManager manager;
  if (failed(pass.addToPipeline(manager, "", [](const llvm::Twine &) { return mlir::failure(); })))
    return {};
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  manager.printAsTextualPipeline(stream);
  std::vector<PassOptionInfo> options;
  SourceFile list("", llvm::StringRef(printed).split('{').second.rsplit('}').first.str());
  TokenReader tokens(list, {0, list.size()});
  for (TokenId first = 0, end = 0; first < tokens.size(); first = end) {
    end = tokens.findOutsideBrackets(first + 1, tokens.size(), [&](TokenId id) {
      return tokens.range(id - 1).end < tokens.range(id).begin;
    });
    auto [name, value] = llvm::StringRef(list.slice(tokens.range(first, end))).split('=');
    options.push_back({.name = name.str(), .defaultValue = value.str()});
  }
  return options;
}

} // namespace

std::vector<PassInfo> registeredPasses(const Catalog &documented) {
  // The registry cannot be listed, but this parser makes a command-line option of each entry.
  static const mlir::PassPipelineCLParser kParser("", "");
  std::vector<PassInfo> passes;
  for (const auto &option : llvm::cl::getRegisteredOptions()) {
    llvm::StringRef name = option.first;
    const mlir::PassInfo *pass = mlir::PassInfo::lookup(name);
    if (const PassInfo *known = documented.findPass(name); known && pass)
      passes.push_back(*known);
    else if (pass)
      passes.push_back({name.str(), pass->getPassDescription().str(), {}, printedOptions(*pass)});
    else if (const auto *pipeline = mlir::PassPipelineInfo::lookup(name))
      passes.push_back({name.str(), pipeline->getPassDescription().str()});
  }
  std::ranges::sort(passes, {}, &PassInfo::name);
  return passes;
}

bool consumesTarget(mlir::MLIRContext &context, std::string_view opName,
                    std::string_view statement) {
  auto name = mlir::RegisteredOperationName::lookup(opName, &context);
  const OpInfo *documented = name ? builtinCatalog().findOp(opName) : nullptr;
  if (!documented || documented->role != OpRole::Transform || documented->operands.empty())
    return false;
  // Some ops worked in place before they got their result.
  if (!documented->results.empty() && !statement.starts_with('%') &&
      statement.find("->") == std::string_view::npos)
    return false;
  // A script may hold thousands of such statements.
  static llvm::StringMap<ValueInfo> targets;
  auto [entry, isNew] = targets.try_emplace(opName);
  if (isNew) {
    OpInfo op = *documented;
    llvm::CrashRecoveryContext::Enable();
    askEffects(op, *name);
    llvm::CrashRecoveryContext::Disable();
    entry->second = op.operands.front();
  }
  const ValueInfo &target = entry->second;
  return target.arity == Arity::Single && target.effect == OperandEffect::Consumes &&
         (target.effectUnless.empty() ||
          statement.find(target.effectUnless) == std::string_view::npos);
}

void addRegistered(Catalog &catalog, mlir::MLIRContext &context) {
  Catalog undocumented;
  for (mlir::RegisteredOperationName name : context.getRegisteredOperations())
    if (!catalog.findOp(name.getStringRef()) && name.getDialectNamespace() != "tlsp")
      undocumented.ops.push_back(describe(name));
  catalog.merge(std::move(undocumented));

  llvm::CrashRecoveryContext::Enable();
  for (OpInfo &op : catalog.ops) {
    auto name = mlir::RegisteredOperationName::lookup(op.name, &context);
    op.registered = name.has_value();
    if (const auto *printing = name ? name->getInterface<mlir::OpAsmOpInterface>() : nullptr)
      op.defaultDialect = printing->getDefaultDialect();
    if (name && op.role == OpRole::Transform)
      askEffects(op, *name);
  }
  llvm::CrashRecoveryContext::Disable();
  catalog.passes = registeredPasses(catalog);
  for (mlir::Dialect *dialect : context.getLoadedDialects())
    if (dialect->getNamespace() != "tlsp")
      catalog.dialects.push_back(dialect->getNamespace().str());
}

} // namespace tlsp
