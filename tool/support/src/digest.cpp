// The calls by which woven code lists what it has, and asks for digests, one at a time.
#include <hpcweave/weaving/digest_hints.hpp>
#include <hpcweave/weaving/digest_library.hpp>

#include "arrays.hpp"
#include "blind_spots.hpp"
#include "memos.hpp"
#include "walk.hpp"

#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <string>

namespace hpcweave::weaving {
namespace {

std::mutex mutex;

} // namespace

bool list_unit(const Layouts& unit) {
  const std::scoped_lock lock(mutex);
  Catalogue::instance().units.push_back(&unit);
  for (const Node* node = unit.nodes; node->key != 0; ++node)
    Catalogue::instance().edges.emplace(node->key,
                                        std::span(unit.edges + node->first_edge, node->edges));
  return true;
}

bool list_global(const Layouts& unit, unsigned global, const volatile void* (*address)()) {
  const std::scoped_lock lock(mutex);
  const auto [key, type] = unit.globals[global];
  Catalogue::instance().variables.insert({key, {&unit, type, address}});
  return true;
}

const volatile void* setting(const char* name) {
  static auto& hashes = *new std::map<std::string, std::uint64_t>;
  const char* value = std::getenv(name);
  std::uint64_t& hash = hashes[name] = value != nullptr;
  for (const char letter : std::string_view(value ? value : "")) hash = mix(hash, letter);
  return &hash;
}

bool list_late_global(const Layouts& unit, unsigned global, const volatile void* address) {
  end_late_global();
  const std::scoped_lock lock(mutex);
  const auto [key, type] = unit.globals[global];
  Catalogue& catalogue = Catalogue::instance();
  const KeptBlindSpot until_a_kernel_reads_it;
  for (const Layouts* other : catalogue.units)
    for (const Root* root = other->roots; root->key != 0; ++root) {
      if (!catalogue.reads_of(*other, root->key).contains(key)) continue;
      const Reader reader(*other, *root);
      catalogue.late_variables.insert(
          {root,
           {&unit, type, address,
            digest_alone(reader, reader.select(unit, type), address_of(address), Memos::none)}});
    }
  return true;
}

bool note_initialised(const Layouts& unit, Key initialiser) {
  const std::scoped_lock lock(mutex);
  const KeptBlindSpot until_a_kernel_reads_it;
  settle(Reader(unit, *find_root(unit, initialiser)), Memos::none);
  return true;
}

void list_erased(const Layouts& unit, Key (*key)(), const volatile void* pointer) {
  if (!pointer || !lists_blocks()) return;
  const std::scoped_lock lock(mutex);
  if (const Root* root = find_root(unit, key()))
    Catalogue::instance().erased[address_of(pointer)] = {&unit, root->type};
  else
    Catalogue::instance().erased.erase(address_of(pointer));
}

void read_large_containers_again() {
  const std::scoped_lock lock(mutex);
  memos::forget_all();
}

bool list_type(const Layouts& unit, const std::type_info* type, Key (*key)(), std::size_t size) {
  const std::scoped_lock lock(mutex);
  if (type) Catalogue::instance().types.insert({type, {&unit, key}});
  Catalogue::instance().sizes.emplace(size, key);
  return true;
}

bool list_function(Key name, void (*function)()) {
  const std::scoped_lock lock(mutex);
  Catalogue::instance().functions.emplace(function, name);
  return true;
}

bool list_out_of_reach(Key key, const char* text) {
  const std::scoped_lock lock(mutex);
  Catalogue::instance().out_of_reach.emplace(key, text);
  return true;
}

const Reader* find_reader(const Layouts& unit, Key key, std::size_t size) {
  const std::scoped_lock lock(mutex);
  const Reader* reader = Reader::find(unit, key);
  return reader && (reader->type().size == size || reader->type().size == 0) ? reader : nullptr;
}

std::uint64_t digest_object(const Reader* reader, const volatile void* object) {
  if (!reader) {
    give_up(BlindSpot::closure);
    return 0;
  }
  const std::scoped_lock lock(mutex);
  const int error = errno;
  memos::age();
  const std::uint64_t digest = digest_with_variables(*reader, address_of(object));
  errno = error;
  return digest;
}

} // namespace hpcweave::weaving
