#pragma once

#include <cstddef>
#include <type_traits>

/// Takes aggregates apart by structured bindings, so that a new field cannot be forgotten.
namespace tlsp {
namespace detail {

struct AnyField {
  template <typename T>
  operator T() const;
};

template <typename T, typename... Fields>
consteval std::size_t fieldCount() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; })
    return fieldCount<T, Fields..., AnyField>();
  else
    return sizeof...(Fields);
}

} // namespace detail

template <typename T, typename Visitor>
void forEachField(T &value, Visitor &visitor) {
  constexpr std::size_t count = detail::fieldCount<std::remove_const_t<T>>();
  static_assert(count <= 20, "add a row below");
  auto each = [&](auto &...fields) { (visitor(fields), ...); };
#define TLSP_FIELDS(n, ...)                                                                        \
  if constexpr (count == (n)) {                                                                    \
    auto &[__VA_ARGS__] = value;                                                                   \
    each(__VA_ARGS__);                                                                             \
  }
  TLSP_FIELDS(1, a)
  TLSP_FIELDS(2, a, b)
  TLSP_FIELDS(3, a, b, c)
  TLSP_FIELDS(4, a, b, c, d)
  TLSP_FIELDS(5, a, b, c, d, e)
  TLSP_FIELDS(6, a, b, c, d, e, f)
  TLSP_FIELDS(7, a, b, c, d, e, f, g)
  TLSP_FIELDS(8, a, b, c, d, e, f, g, h)
  TLSP_FIELDS(9, a, b, c, d, e, f, g, h, i)
  TLSP_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  TLSP_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  TLSP_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  TLSP_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  TLSP_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TLSP_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  TLSP_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  TLSP_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  TLSP_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  TLSP_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  TLSP_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
#undef TLSP_FIELDS
}

template <typename T, template <typename...> class Template>
inline constexpr bool kIs = false;
template <template <typename...> class Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

} // namespace tlsp
