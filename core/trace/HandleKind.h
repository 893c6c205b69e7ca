#pragma once

#include <cstdint>

namespace tlsp {

/// What a value of the script is mapped to.
enum class HandleKind : std::uint8_t { Op, Value, Param };

} // namespace tlsp
