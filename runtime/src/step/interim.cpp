#include <hpcweave/dsl/interim.hpp>
#include <hpcweave/dsl/resumed.hpp>

#include <set>
#include <utility>

namespace hpcweave::dsl {
namespace {

constinit thread_local bool is_interim = false;

auto& transients() {
  // Never destroyed, since a global may hold one of them.
  static auto* const stores = new std::set<const hpcweave::detail::StoreMemory*>;
  return *stores;
}

} // namespace

Interim::Interim() : was_on_(std::exchange(is_interim, true)) {}
void Interim::end() { is_interim = was_on_; }
bool Interim::is_on() { return is_interim; }

std::shared_ptr<Store> transient_store(Env& env, std::string name, std::size_t element_size) {
  const auto destroy = [](Store* store) {
    transients().erase(store);
    delete store;
  };
  std::shared_ptr<Store> store(new Store(env, std::move(name), element_size, Layout::ragged),
                               destroy);
  // Version 1 saved every Store, and after any step.
  if (!began_in_version_1) transients().insert(store.get());
  return store;
}

bool is_transient(const hpcweave::detail::StoreMemory& store) {
  return transients().contains(&store);
}

} // namespace hpcweave::dsl
