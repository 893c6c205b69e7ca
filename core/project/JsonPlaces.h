#pragma once

#include "core/source/Range.h"

#include <map>
#include <string>

namespace tlsp {

/// Where a member or element lies. Ranges of strings leave out the quotes; that of an object or
/// array is its opening bracket.
struct JsonPlace {
  Range key;
  Range value;
};

/// The text with blanks for its `//` and `/* */` comments, so that all else keeps its offset.
/// A comment that is never closed stays.
std::string blankJsonComments(std::string text);

/// The places in valid JSON text, by paths such as `/overrides/0/files`, down to a fixed depth.
/// The JSON library keeps no positions.
std::map<std::string, JsonPlace> findJsonPlaces(std::string_view text);

} // namespace tlsp
