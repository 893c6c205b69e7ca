#include "core/project/ExecutionSettings.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tlsp {

std::optional<std::string> ExecutionSettings::set(std::string_view key, std::string_view value) {
  llvm::StringRef text = value;
  if (key == "sizes") {
    std::size_t colon = text.rfind(':');
    llvm::StringRef function = colon == llvm::StringRef::npos ? "" : text.take_front(colon);
    std::vector<std::int64_t> numbers;
    for (llvm::StringRef part : llvm::split(text.substr(colon + 1), ',')) {
      std::int32_t number = 0;
      if (part.trim().getAsInteger(10, number) || number < 0)
        return "whole numbers, as in 64,48 or FUNCTION:64,48";
      numbers.push_back(number);
    }
    sizes[function.ltrim('@').str()] = std::move(numbers);
  } else if (key == "seed") {
    std::uint32_t number = 0;
    if (text.getAsInteger(10, number))
      return "a whole number from 0 to 4294967295";
    seed = number;
  } else {
    double number = 0;
    if (text.getAsDouble(number) || !std::isfinite(number) || number < 0)
      return "a number that is not negative, such as 1e-3";
    (key == "rtol" ? relativeTolerance : absoluteTolerance) = number;
  }
  return std::nullopt;
}

void ExecutionSettings::overrideWith(const ExecutionSettings &stronger) {
  // Or a weaker source's sizes for one function would win over these.
  if (stronger.sizes.contains(""))
    sizes.clear();
  for (const auto &[function, numbers] : stronger.sizes)
    sizes[function] = numbers;
  seed = stronger.seed ? stronger.seed : seed;
  relativeTolerance = stronger.relativeTolerance ? stronger.relativeTolerance : relativeTolerance;
  absoluteTolerance = stronger.absoluteTolerance ? stronger.absoluteTolerance : absoluteTolerance;
}

} // namespace tlsp
