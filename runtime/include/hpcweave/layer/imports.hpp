/// What one step reads through routes. A layer that divides blocks among tasks brings the values
/// that those need from other tasks, and says here where they lie.
#pragma once

#include <hpcweave/layer/routes.hpp>

namespace hpcweave::detail {

class RemotePages;

struct Import {
  const Routes* routes;
  const StoreMemory* store;
  /// Where the values go, for any block to read. Null if each block gathers its own.
  RemotePages* pages = nullptr;
  /// The packed values of each incoming link of `routes`.
  std::span<std::byte* const> arrived{};

  /// Takes the values, which must stay where they are until the attempt ends.
  void receive(std::span<std::byte* const> values);
  /// Whether the owned block number `index` needs any of them.
  bool is_awaited_by(std::size_t index) const {
    return pages ? !routes->incoming().empty() : routes->is_remote(index);
  }
};

class Imports {
public:
  void clear() { imports_.clear(); }
  /// Ignores a repeat.
  void add(const Import& import);
  std::span<Import> all() { return imports_; }

  bool fills(const RemotePages& pages) const;
  /// Whether other tasks may fetch pages until the attempt ends.
  bool fills_any_pages() const;
  /// Throws unless the step reads `store` through `routes`.
  std::span<std::byte* const> arrived(const Routes& routes, const StoreMemory& store) const;

private:
  std::vector<Import> imports_;
};

} // namespace hpcweave::detail
