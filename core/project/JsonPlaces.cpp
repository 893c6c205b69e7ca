#include "core/project/JsonPlaces.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

namespace tlsp {

std::string blankJsonComments(std::string text) {
  bool inString = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::string_view rest = std::string_view(text).substr(at);
    if (rest.front() == '"') {
      inString = !inString;
    } else if (inString) {
      at += rest.front() == '\\' ? 1 : 0;
    } else if (rest.starts_with("//")) {
      std::fill_n(&text[at], std::min(rest.find_first_of("\r\n"), rest.size()), ' ');
    } else if (rest.starts_with("/*")) {
      std::size_t close = rest.find("*/", 2);
      if (close == std::string_view::npos)
        break;
      std::fill_n(&text[at], close + 2, ' ');
    }
  }
  return text;
}

std::map<std::string, JsonPlace> findJsonPlaces(std::string_view text) {
  using Event = nlohmann::json::parse_event_t;
  constexpr std::size_t kMaxDepth = 8;
  struct Level {
    std::string path;
    /// Of the next element; no value in an object.
    std::optional<std::size_t> index;
  };
  std::vector<Level> levels;
  std::map<std::string, JsonPlace> places;
  std::pair<std::string, Range> key;
  std::istringstream stream{std::string(text)};
  Offset lastEnd = 0;

  // The parser calls back just after each token, so the token is what it read since the last call.
  auto note = [&](std::size_t depth, Event event, const nlohmann::json &value) {
    auto end = static_cast<Offset>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    llvm::StringRef token = llvm::StringRef(text).slice(std::exchange(lastEnd, end), end);
    // To find the end of a number, it reads one more character.
    token = token.ltrim(" \t\r\n,:").rtrim(value.is_number() ? " \t\r\n,]}" : "");
    if (value.is_string())
      token = token.drop_front().drop_back();
    bool opens = event == Event::object_start || event == Event::array_start;
    auto begin = static_cast<Offset>(token.data() - text.data());
    Range range{opens ? end - 1 : begin, begin + static_cast<Offset>(token.size())};
    if (event == Event::key) {
      key = {value.get<std::string>(), range};
    } else if (depth <= kMaxDepth && (opens || event == Event::value)) {
      levels.resize(depth);
      std::optional<std::size_t> *index = depth > 0 ? &levels.back().index : nullptr;
      std::string path =
          index ? levels.back().path + "/" + (*index ? std::to_string((**index)++) : key.first)
                : "";
      places[path] = {index && !*index ? key.second : range, range};
      levels.push_back({path, event == Event::array_start ? std::optional(0U) : std::nullopt});
    }
    // Keeps no value.
    return opens || event == Event::key;
  };
  std::ignore = nlohmann::json::parse(stream, note);
  return places;
}

} // namespace tlsp
