#include "core/trace/InvalidatedHandle.h"

#include "core/source/Spelling.h"

namespace tlsp {

static std::string describeRelation(const InvalidatedHandle &handle) {
  const bool isValue = handle.kind == HandleKind::Value;
  const bool ofValue = handle.throughKind == HandleKind::Value;
  const auto verb = [&](const std::string &stem) {
    return handle.derived ? "it " + stem + "s" : "it may " + stem;
  };
  if (handle.cause == InvalidationCause::Nested)
    return verb("lie") + (ofValue ? " inside the op that defines" : " inside");
  if (isValue != ofValue)
    return verb("hold") + (isValue ? " a result of" : " the op that defines");
  return verb("share") + (isValue ? " a defining op with" : " an op with");
}

std::string InvalidatedHandle::reason(bool withLine) const {
  std::string text = consumer.name + (isConsumed() ? " consumed it" : " erased its " + through);
  if (!isConsumed() && cause != InvalidationCause::Erased)
    text = describeRelation(*this) + " " + through + ", which " + consumer.name + " consumed";
  if (call)
    text += " on " + describeLine(consumer.line, consumer.fileName) + ", through " + call->name;
  const ScriptOp &last = call ? *call : consumer;
  return withLine ? text + " on " + describeLine(last.line, last.fileName) : text;
}

} // namespace tlsp
