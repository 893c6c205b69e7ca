#include "core/lifetime/Story.h"

#include "core/ir/ScriptOps.h"

namespace tlsp {
namespace {

std::string describeRelation(mlir::Value handle, const StaticDeath &death) {
  const bool isValue = handleKind(handle.getType()) == HandleKind::Value;
  const bool ofValue = handleKind(death.consumed->get().getType()) == HandleKind::Value;
  const auto verb = [&](const std::string &stem) {
    return death.derived ? "it " + stem + "s" : "it may " + stem;
  };
  if (death.cause == StaticDeath::Cause::Nested)
    return verb("lie") + (ofValue ? " inside the op that defines" : " inside");
  if (isValue != ofValue)
    return verb("hold") + (isValue ? " a result of" : " the op that defines");
  return verb("share") + (isValue ? " a defining op with" : " an op with");
}

} // namespace

std::string describeWhere(const SourceIndex &source, mlir::Operation *consumer,
                          llvm::ArrayRef<mlir::Operation *> calls, Span from) {
  std::string text = "on " + source.describeLine(source.nameSpan(consumer), from);
  if (!calls.empty())
    text += ", through " + displayName(calls.front()) + " on " +
            source.describeLine(source.nameSpan(calls.front()), from);
  return text;
}

std::string describeDeath(const SourceIndex &source, mlir::Value handle, const StaticDeath &death) {
  mlir::Operation *consumer = death.consumed->getOwner();
  const std::string where =
      describeWhere(source, consumer, death.calls, source.definitionSpan(handle));
  if (death.cause == StaticDeath::Cause::Consumed)
    return displayName(consumer) + " consumed it " + where;
  return describeRelation(handle, death) + " " + source.name(death.consumed->get()) + ", which " +
         displayName(consumer) + " consumed " + where;
}

std::string describeLink(const SourceIndex &source, const HandleLink &link) {
  const auto relation = [&] {
    switch (link.kind) {
    case HandleLink::Kind::Same:
      return " comes from ";
    case HandleLink::Kind::Part:
      return " is a part of ";
    case HandleLink::Kind::Inside:
      return " lies inside ";
    case HandleLink::Kind::InPlaceOf:
      return " takes the place of ";
    case HandleLink::Kind::Parent:
      return " encloses ";
    }
    return " ";
  };
  return source.name(link.handle) + relation() + source.name(link.other);
}

} // namespace tlsp
