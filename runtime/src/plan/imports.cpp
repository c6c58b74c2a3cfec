#include <hpcweave/detail/remote_pages.hpp>
#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/layer/imports.hpp>

namespace hpcweave::detail {

void Import::receive(std::span<std::byte* const> values) {
  arrived = values;
  if (pages && !values.empty()) routes->gather(0, *store, values, pages->values());
}

void Imports::add(const Import& import) {
  for (const Import& other : imports_)
    if (other.routes == import.routes && other.store == import.store) return;
  imports_.push_back(import);
}

bool Imports::fills(const RemotePages& pages) const {
  return std::ranges::find(imports_, &pages, &Import::pages) != imports_.end();
}

bool Imports::fills_any_pages() const { return std::ranges::any_of(imports_, &Import::pages); }

std::span<std::byte* const> Imports::arrived(const Routes& routes, const StoreMemory& store) const {
  for (const Import& import : imports_)
    if (import.routes == &routes && import.store == &store) return import.arrived;
  throw Error("a kernel gathers '", store.name(), "' through a plan that its step does not read");
}

} // namespace hpcweave::detail
