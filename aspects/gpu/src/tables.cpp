#include "tables.hpp"

#include <algorithm>
#include <unordered_map>

namespace hpcweave::gpu {
namespace {

class Tables {
public:
  static Tables& all() {
    static auto* const tables = new Tables; // outlives global fields
    return *tables;
  }

  std::span<const Section> find(const Key& key, const std::function<std::vector<Bytes>()>& make) {
    auto found = tables_.find(key.text());
    if (found == tables_.end()) {
      Table table = uploaded(make());
      size_ += table.buffer.size() + key.text().size();
      found = tables_.emplace(key.text(), std::move(table)).first;
    }
    found->second.last_use = now_;
    return found->second.sections;
  }

  bool has(const Key& key) const { return tables_.contains(key.text()); }

  // Tables of plans that are gone are never asked for again, so the older half makes way.
  void next_attempt() {
    constexpr std::size_t most_tables = 8192, share_of_memory = 8;
    ++now_;
    if (tables_.size() <= most_tables && size_ <= device::memory() / share_of_memory + kept_)
      return;
    std::vector<std::uint64_t> uses;
    uses.reserve(tables_.size());
    for (const auto& [key, table] : tables_) uses.push_back(table.last_use);
    std::ranges::sort(uses);
    drop_before(std::min(uses[uses.size() / 2] + 1, now_ - 1));
    kept_ = size_;
  }

private:
  struct Table {
    Buffer buffer;
    std::vector<Section> sections;
    std::uint64_t last_use = 0;
  };

  Tables() {
    device::free_spare_memory = [] { all().drop_before(all().now_); };
  }

  static Table uploaded(const std::vector<Bytes>& sections) {
    Table table;
    Bytes joined;
    for (const Bytes& section : sections) {
      table.sections.push_back({joined.size(), section.size()});
      ByteWriter(joined).raw(section);
      joined.resize(aligned(joined.size()));
    }
    table.buffer = Buffer(joined.size(), "a kernel's table");
    const device::Aside for_both_streams;
    device::upload(table.buffer.address(), joined);
    for (Section& section : table.sections) section.address += table.buffer.address();
    return table;
  }

  void drop_before(std::uint64_t time) {
    std::erase_if(tables_, [&](const auto& entry) {
      const bool is_old = entry.second.last_use < time;
      if (is_old) size_ -= entry.second.buffer.size() + entry.first.size();
      return is_old;
    });
  }

  std::unordered_map<std::string, Table> tables_;
  std::size_t size_ = 0, kept_ = 0; ///< now, and after some last made way
  std::uint64_t now_ = 0;
};

} // namespace

std::span<const Section> table(const Key& key, const std::function<std::vector<Bytes>()>& make) {
  return Tables::all().find(key, make);
}

Pointer table_of(const Bytes& bytes) {
  if (bytes.empty()) return 0;
  return table(Key("bytes", bytes), [&] { return std::vector<Bytes>{bytes}; }).front().address;
}

void remember(const Key& key) {
  table(key, [] { return std::vector<Bytes>(); });
}

bool remembers(const Key& key) {
  if (!Tables::all().has(key)) return false;
  remember(key);
  return true;
}

void next_attempt() { Tables::all().next_attempt(); }

} // namespace hpcweave::gpu
