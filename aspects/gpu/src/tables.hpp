/// Tables on the device that say what kernels are to do. Each is made once, and found again by all
/// that it was made from, so none can be out of date.
#pragma once

#include "device.hpp"

#include <functional>

namespace hpcweave::gpu {

/// Plain values without padding, joined.
class Key {
public:
  template <class... Values> explicit Key(const char* kind, const Values&... values) : text_(kind) {
    (add(values), ...);
  }

  const std::string& text() const { return text_; }

  template <class T> void add(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    text_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class T> void add(const std::vector<T>& values) {
    static_assert(std::has_unique_object_representations_v<T>);
    add(values.size());
    text_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  }

private:
  std::string text_;
};

/// One array of a table.
struct Section {
  Pointer address;
  std::size_t size;

  template <class Record> std::int64_t count() const { return size / sizeof(Record); }
};

/// The sections that `make` returns, or has returned for that key. They last until `next_attempt`.
std::span<const Section> table(const Key& key, const std::function<std::vector<Bytes>()>& make);
/// Where the device has these bytes, for as long.
Pointer table_of(const Bytes& bytes);
/// A key is remembered for as long as a table would be kept.
void remember(const Key& key);
bool remembers(const Key& key);
/// Lets go of the tables that have been asked for.
void next_attempt();

} // namespace hpcweave::gpu
