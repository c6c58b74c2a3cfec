/// Byte strings, as they travel between tasks of one job.
#pragma once

#include <hpcweave/error.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace hpcweave {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

/// Bytes to or from another task.
struct Message {
  int task = 0;
  Bytes bytes;
};

/// Appends trivially copyable values for a ByteReader.
class ByteWriter {
public:
  explicit ByteWriter(Bytes& bytes) : bytes_(bytes) {}

  void raw(ByteView part);
  template <class T> void value(const T& item) { raw(std::as_bytes(std::span(&item, 1))); }
  template <class T> void list(const std::vector<T>& items) {
    value(items.size());
    raw(std::as_bytes(std::span(items)));
  }

private:
  Bytes& bytes_;
};

/// Reads back what a ByteWriter wrote, in the same order. Throws if the bytes run out.
class ByteReader {
public:
  explicit ByteReader(ByteView bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  ByteView raw(std::size_t size);
  ByteView rest() { return raw(rest_.size()); }
  template <class T> T value() {
    T item;
    std::memcpy(static_cast<void*>(&item), raw(sizeof(T)).data(), sizeof(T));
    return item;
  }
  template <class T> std::vector<T> list() {
    const ByteView part = raw(value<std::size_t>() * sizeof(T));
    std::vector<T> items(part.size() / sizeof(T));
    if (!part.empty()) std::memcpy(static_cast<void*>(items.data()), part.data(), part.size());
    return items;
  }

private:
  ByteView rest_;
};

} // namespace hpcweave
