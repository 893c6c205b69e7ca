#pragma once

#include "Plain.h"

#include <nlohmann/json.hpp>

/// Never called. It has the parser and the printer instantiated here, and not in each unit.
inline std::string instantiateJson(std::string_view text) {
  return nlohmann::json::parse(text).dump();
}
