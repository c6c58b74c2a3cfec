/// Values of the user's types as bytes, for another task of the same program.
#pragma once

#include <hpcweave/dsl/bytes.hpp>

#include <array>
#include <bit>
#include <optional>
#include <tuple>

namespace hpcweave::detail {

template <class T>
concept Container = requires(T all, typename T::value_type one) { all.insert(all.end(), one); };
template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };
/// As std::filesystem::path is.
template <class T>
concept WrapsString = requires(T text) { T(text.native()); };

template <class T> using PartsOf = std::make_index_sequence<std::tuple_size_v<T>>;

/// False of pointers and views, which would mean nothing there.
template <class T> constexpr bool is_sendable() {
  if constexpr (Container<T> || Optional<T>) {
    return is_sendable<typename T::value_type>();
  } else if constexpr (TupleLike<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_sendable<std::remove_const_t<std::tuple_element_t<I, T>>>() && ...);
    }(PartsOf<T>());
  } else {
    return WrapsString<T> || (std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                              !std::ranges::borrowed_range<T>);
  }
}

template <class T> void send(ByteWriter& writer, const T& value) {
  if constexpr (Container<T>) {
    writer.value(value.size());
    for (const typename T::value_type& item : value) send(writer, item);
  } else if constexpr (Optional<T>) {
    writer.value(value.has_value());
    if (value) send(writer, *value);
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... parts) { (send(writer, parts), ...); }, value);
  } else if constexpr (WrapsString<T>) {
    send(writer, value.native());
  } else {
    writer.value(value);
  }
}

template <class T> T receive(ByteReader& reader) {
  if constexpr (Container<T>) {
    T all;
    for (auto count = reader.value<std::size_t>(); count > 0; --count)
      all.insert(all.end(), receive<typename T::value_type>(reader));
    return all;
  } else if constexpr (Optional<T>) {
    return reader.value<bool>() ? T(receive<typename T::value_type>(reader)) : T();
  } else if constexpr (TupleLike<T>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return T{receive<std::remove_const_t<std::tuple_element_t<I, T>>>(reader)...};
    }(PartsOf<T>());
  } else if constexpr (WrapsString<T>) {
    return T(receive<typename T::string_type>(reader));
  } else {
    return std::bit_cast<T>(reader.value<std::array<std::byte, sizeof(T)>>());
  }
}

} // namespace hpcweave::detail
