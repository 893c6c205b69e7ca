#pragma once

#include "core/source/Range.h"

#include <string_view>

namespace tlsp {

/// A replacement of some bytes by `length` others.
struct Splice {
  Range range;
  Offset length = 0;

  /// Where the new bytes lie.
  Range inserted() const { return {range.begin, range.begin + length}; }
};

/// The smallest splice that turns one text into the other.
Splice spliceBetween(std::string_view before, std::string_view after);
/// Where a range lies after a splice. Text inserted at either end stays outside it.
Range mapThrough(Range range, Splice splice);

} // namespace tlsp
