#include "server/lsp/PreviewJson.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace tlsp::lsp {

PreviewJson::PreviewJson(const TraceJson &trace, Json fields, bool withOps)
    : trace(trace), withOps(withOps) {
  if (withOps)
    for (const SourceFile &file : trace.files)
      fields["files"].push_back(trace.convert.uri(file, trace.documentUri));
  text = serialise(fields);
  text.pop_back();
}

void PreviewJson::add(std::string_view name, const RenderedPayload &payload) {
  constexpr std::size_t kBytesPerOp = 32;
  text.reserve(text.size() + payload.text.size() * 9 / 8 + kBytesPerOp * payload.ops.size());
  text.append(",\"").append(name).append("\":");
  addString(payload.text);
  if (withOps) {
    text.append(",\"").append(name).append("Ops\":");
    addOps(payload);
  }
}

void PreviewJson::addString(const std::string &value) {
  auto isSpecial = [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
  std::size_t start = text.size();
  text += '"';
  for (auto at = value.begin(); at != value.end();) {
    auto special = std::find_if(at, value.end(), isSpecial);
    text.append(&*at, special - at);
    if (special == value.end())
      break;
    // MLIR prints other bytes only where it copies them from the source.
    if (*special != '\n' && *special != '"' && *special != '\\') {
      text.resize(start);
      text += serialise(value);
      return;
    }
    text += '\\';
    text += *special == '\n' ? 'n' : *special;
    at = special + 1;
  }
  text += '"';
}

void PreviewJson::addOps(const RenderedPayload &payload) {
  constexpr std::size_t kNumbersPerOp = 10;
  ColumnUnit unit = trace.convert.unit;
  SourceFile shown("", payload.text);
  text += '[';
  // Small numbers are shorter to send, and several times faster to read.
  std::array<std::int64_t, kNumbersPerOp> previous{};
  for (const RenderedOp &op : payload.ops) {
    LineColumn from = shown.position(op.range.begin, unit);
    LineColumn to = shown.position(op.range.end, unit);
    std::array<std::int64_t, kNumbersPerOp> numbers{static_cast<std::int64_t>(op.id),
                                                    static_cast<std::int64_t>(op.madeBy),
                                                    from.line,
                                                    from.column,
                                                    to.line,
                                                    to.column,
                                                    -1};
    if (op.source) {
      const SourceFile &file = trace.files.at(op.source->file);
      from = file.position(op.source->range.begin, unit);
      std::ranges::copy(std::array{op.source->file, from.line, from.column,
                                   file.position(op.source->range.end, unit).column},
                        numbers.end() - 4);
    }
    std::array<char, 256> row;
    char *end = row.begin();
    for (std::size_t at = 0; at < kNumbersPerOp; ++at) {
      end = std::to_chars(end, row.end() - 1, numbers[at] - previous[at]).ptr;
      *end++ = ',';
    }
    previous = numbers;
    text.append(row.data(), end - row.begin());
  }
  if (!payload.ops.empty())
    text.pop_back();
  text += ']';
}

} // namespace tlsp::lsp
