#pragma once

#include "core/source/Fields.h"
#include "core/source/SourceFile.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

/// The encoding of plain values between processes of one binary. Truncated input decodes to
/// defaults.
namespace tlsp::wire {
namespace detail {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

struct Writer {
  std::string &bytes;

  template <typename T>
  void operator()(const T &value) {
    if constexpr (Scalar<T>) {
      bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
      (*this)(static_cast<std::uint32_t>(value.size()));
      bytes += value;
    } else if constexpr (std::is_same_v<T, SourceFile>) {
      (*this)(value.path());
      (*this)(value.text());
    } else if constexpr (kIs<T, std::vector> || kIs<T, std::map>) {
      (*this)(static_cast<std::uint32_t>(value.size()));
      for (const auto &element : value)
        (*this)(element);
    } else if constexpr (kIs<T, std::pair>) {
      (*this)(value.first);
      (*this)(value.second);
    } else if constexpr (kIs<T, std::optional>) {
      (*this)(value.has_value());
      if (value)
        (*this)(*value);
    } else if constexpr (kIs<T, std::variant>) {
      (*this)(static_cast<std::uint8_t>(value.index()));
      std::visit(*this, value);
    } else {
      forEachField(value, *this);
    }
  }
};

struct Reader {
  std::string_view bytes;

  template <typename T>
  T read() {
    T value{};
    (*this)(value);
    return value;
  }

  std::string_view take(std::size_t size) {
    std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(taken.size());
    return taken;
  }

  /// Each element takes a byte at least, which bounds what a damaged count can allocate.
  std::size_t count() {
    std::size_t claimed = read<std::uint32_t>();
    return std::min(claimed, bytes.size());
  }

  template <std::size_t Index = 0, typename Variant>
  void alternative(Variant &value, std::size_t index) {
    if constexpr (Index < std::variant_size_v<Variant>) {
      if (index == Index)
        (*this)(value.template emplace<Index>());
      else
        alternative<Index + 1>(value, index);
    }
  }

  template <typename T>
  void operator()(T &value) {
    if constexpr (Scalar<T>) {
      if (std::string_view raw = take(sizeof value); raw.size() == sizeof value)
        std::memcpy(&value, raw.data(), raw.size());
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(count());
    } else if constexpr (std::is_same_v<T, SourceFile>) {
      auto path = read<std::string>();
      value = SourceFile(std::move(path), read<std::string>());
    } else if constexpr (kIs<T, std::vector>) {
      value.resize(count());
      for (auto &element : value)
        (*this)(element);
    } else if constexpr (kIs<T, std::map>) {
      for (std::size_t left = count(); left > 0; --left)
        (*this)(value[read<typename T::key_type>()]);
    } else if constexpr (kIs<T, std::pair>) {
      (*this)(value.first);
      (*this)(value.second);
    } else if constexpr (kIs<T, std::optional>) {
      if (read<bool>())
        value = read<typename T::value_type>();
    } else if constexpr (kIs<T, std::variant>) {
      alternative(value, read<std::uint8_t>());
    } else {
      forEachField(value, *this);
    }
  }
};

} // namespace detail

/// Reads values one after the other.
using detail::Reader;

template <typename... Ts>
std::string encode(const Ts &...values) {
  std::string bytes;
  (detail::Writer{bytes}(values), ...);
  return bytes;
}

template <typename T>
T decode(std::string_view bytes) {
  return detail::Reader{bytes}.read<T>();
}

} // namespace tlsp::wire
