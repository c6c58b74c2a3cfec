/// Members of thrown classes that only their own type can take apart and put together, such as
/// maps. The weaver has checked that all they hold is of the kinds that are tested for here.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

namespace hpcweave::weaving {

/// Gives or takes the next bytes.
struct ByteStream {
  void (*move)(void* context, void* bytes, std::size_t count);
  void* context;

  void operator()(const void* bytes, std::size_t count) const {
    move(context, const_cast<void*>(bytes), count);
  }
};

/// Not a pair, so that a map's keys and values can be read one by one.
template <class Type>
constexpr bool is_copied_whole =
    std::is_trivially_copyable_v<Type> && !requires { typename Type::second_type; };

template <class Type> void write_member(const Type& value, ByteStream out);
template <class Type> void read_member(Type& value, ByteStream in);

template <class Type> std::remove_const_t<Type> next_member(ByteStream in) {
  std::remove_const_t<Type> value{};
  weaving::read_member(value, in);
  return value;
}

/// Backwards, since inserting them in that order into as many buckets restores their order.
template <class Table> void write_unordered(const Table& table, ByteStream out) {
  weaving::write_member(table.bucket_count(), out);
  const auto** const all = new const typename Table::value_type*[table.size()];
  std::size_t count = 0;
  for (const auto& element : table) all[count++] = &element;
  while (count > 0) weaving::write_member(*all[--count], out);
  delete[] all;
}

template <class Type> void write_member(const Type& value, ByteStream out) {
  if constexpr (is_copied_whole<Type>) {
    out(&value, sizeof value);
  } else if constexpr (requires { value.native(); }) {
    weaving::write_member(value.native(), out);
  } else if constexpr (requires { *value; }) {
    weaving::write_member(bool(value), out);
    if (value) weaving::write_member(*value, out);
  } else if constexpr (requires(Type all) { all.clear(); }) {
    weaving::write_member(value.size(), out);
    if constexpr (requires { value.bucket_count(); })
      weaving::write_unordered(value, out);
    else
      for (const auto& element : value) weaving::write_member(element, out);
  } else if constexpr (requires { value.second; }) {
    weaving::write_member(value.first, out);
    weaving::write_member(value.second, out);
  } else {
    apply([&](const auto&... parts) { (weaving::write_member(parts, out), ...); }, value);
  }
}

template <class Container> void read_elements(Container& all, ByteStream in) {
  auto count = next_member<std::size_t>(in);
  if constexpr (requires { all.bucket_count(); }) all.rehash(next_member<std::size_t>(in));
  for (; count > 0; --count)
    if constexpr (requires { typename Container::mapped_type; }) {
      auto key = next_member<typename Container::key_type>(in);
      all.emplace_hint(all.end(), key, next_member<typename Container::mapped_type>(in));
    } else {
      all.insert(all.end(), next_member<typename Container::value_type>(in));
    }
}

template <class Type> void read_member(Type& value, ByteStream in) {
  if constexpr (is_copied_whole<Type>) {
    in(&value, sizeof value);
  } else if constexpr (requires { value.native(); }) {
    value = next_member<typename Type::string_type>(in);
  } else if constexpr (requires { value.has_value(); }) {
    if (next_member<bool>(in)) value.emplace(next_member<typename Type::value_type>(in));
  } else if constexpr (requires { *value; }) {
    using Element = typename Type::element_type;
    if (next_member<bool>(in)) value.reset(new Element(next_member<Element>(in)));
  } else if constexpr (requires { value.clear(); }) {
    weaving::read_elements(value, in);
  } else if constexpr (requires { value.second; }) {
    weaving::read_member(value.first, in);
    weaving::read_member(value.second, in);
  } else {
    apply([&](auto&... parts) { (weaving::read_member(parts, in), ...); }, value);
  }
}

struct MemberType {
  void (*write)(const void* member, ByteStream out);
  void (*construct)(void* member, ByteStream in);
  void (*destroy)(const void* member);
};

template <class Type>
inline constexpr MemberType member_type{
    [](const void* it, ByteStream out) { write_member(*static_cast<const Type*>(it), out); },
    [](void* it, ByteStream in) { read_member(*::new (it) Type, in); },
    [](const void* it) { static_cast<const Type*>(it)->~Type(); }};

template <class... Types> // NOLINTNEXTLINE(modernize-avoid-c-arrays): <array> is slow to compile.
inline constexpr MemberType member_types[sizeof...(Types) + 1] = {member_type<Types>...};

} // namespace hpcweave::weaving
