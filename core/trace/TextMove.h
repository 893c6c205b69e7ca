#pragma once

#include "core/findings/Finding.h"
#include "core/source/Fields.h"
#include "core/source/Splice.h"
#include "core/trace/InvalidatedHandle.h"

#include <span>

namespace tlsp {

/// Calls `visit` with each `Span` in a plain value, and with the place of each edit of a fix.
/// If `visit` takes an `InvalidatedHandle::ScriptOp`, it gets those whole.
template <typename T, typename Visit>
void forEachSpan(T &value, const Visit &visit) {
  auto descend = [&](auto &part) { forEachSpan(part, visit); };
  if constexpr (std::is_invocable_v<Visit, T &>) {
    visit(value);
  } else if constexpr (kIs<T, std::optional>) {
    if (value)
      descend(*value);
  } else if constexpr (kIs<T, std::vector>) {
    if constexpr (std::is_aggregate_v<typename T::value_type>)
      for (auto &element : value)
        descend(element);
  } else if constexpr (std::is_aggregate_v<T>) {
    forEachField(value, descend);
  }
  if constexpr (std::is_same_v<T, Finding>) {
    for (Fix &fix : value.fixes) {
      for (TextEdit &edit : fix.edits) {
        Span place{value.span.file, edit.range};
        visit(place);
        edit.range = place.range;
      }
    }
  }
}

/// An edit of one file. It moves what was found in the old text to where that lies in the new.
struct TextMove {
  FileId file = kMainFile;
  Splice splice;
  /// By how many lines the text after it has moved.
  std::int32_t lines = 0;

  /// Takes the lines from the two texts.
  static TextMove of(FileId file, Splice splice, const SourceFile &before,
                     const SourceFile &after) {
    return {file, splice,
            static_cast<std::int32_t>(after.countLineBreaksAround(splice.inserted()) -
                                      before.countLineBreaksAround(splice.range))};
  }

  bool precedes(Span span) const {
    return span.file == file && span.range.begin >= splice.range.end;
  }

  void operator()(Span &span) const {
    // A fork pays for each page that it writes to.
    if (span.file == file && span.range.end >= splice.range.begin)
      span.range = mapThrough(span.range, splice);
  }
  void operator()(InvalidatedHandle::ScriptOp &op) const {
    if (precedes(op.at))
      op.line += lines;
    (*this)(op.at);
  }
};

/// Line numbers that have become part of a message stay as they are.
template <typename T>
void moveSpans(T &value, std::span<const TextMove> moves) {
  for (const TextMove &move : moves)
    forEachSpan(value, move);
}

} // namespace tlsp
