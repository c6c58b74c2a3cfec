/// Values that last as long as what they were derived from.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace hpcweave::usgrid::detail {

template <class Value> class Derived {
public:
  /// Null stands for something that lasts for ever.
  using Origin = std::shared_ptr<const void>;

  /// Where the value that follows from these is kept. It is null at first.
  std::shared_ptr<Value>& from(const Origin& first, const Origin& second = {}) {
    for (Entry& entry : entries_)
      if (is(entry.first, first) && is(entry.second, second)) return entry.value;
    std::erase_if(entries_,
                  [](const Entry& entry) { return is_gone(entry.first) || is_gone(entry.second); });
    return entries_.emplace_back(Entry{first, second, nullptr}).value;
  }
  void clear() { entries_.clear(); }

private:
  using Known = std::weak_ptr<const void>;
  struct Entry {
    Known first, second;
    std::shared_ptr<Value> value;
  };

  static bool is(const Known& known, const Origin& origin) {
    return !known.owner_before(origin) && !origin.owner_before(known);
  }
  static bool is_gone(const Known& known) { return known.expired() && !is(known, nullptr); }

  std::vector<Entry> entries_;
};

} // namespace hpcweave::usgrid::detail
