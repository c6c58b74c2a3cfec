#include "stores.hpp"

#include <hpcweave/dsl/interim.hpp>

#include <xxhash.h>

namespace hpcweave::checkpoint {
namespace {

/// Row by row where they lie, which takes half the time of packing them first.
std::uint64_t checksum_of(const Store& store, const Block& block, std::uint64_t seed) {
  const Address shape = store.elements(block).shape();
  const Window values = store.current(block);
  std::array<std::uint64_t, 2> chain{seed, std::uint64_t(block.id)};
  const auto link = [&] { return XXH3_64bits(chain.data(), sizeof chain); };
  const std::size_t size = store.element_size();
  Bytes whole(store.format().is_split() ? shape.x * size : 0);
  for (Index z = 0; z < shape.z; ++z)
    for (Index y = 0; y < shape.y; ++y) {
      const Window row = values.from({0, y, z});
      if (!whole.empty()) copy(row, Window::dense(whole.data(), size), {shape.x, 1, 1}, size);
      chain = {link(), XXH3_64bits(whole.empty() ? row.origin : whole.data(), shape.x * size)};
    }
  return link();
}

std::string described(const std::string& name, std::uint64_t element_size, std::uint64_t blocks) {
  return "'" + name + "', with " + std::to_string(blocks) + " blocks of " +
         std::to_string(element_size) + "-byte elements";
}

} // namespace

std::vector<Store*> all_stores() {
  std::vector<Store*> stores;
  for (const Env* env : Env::all()) std::ranges::copy(env->stores(), std::back_inserter(stores));
  std::erase_if(stores, [](const Store* store) { return dsl::is_transient(*store); });
  return stores;
}

std::uint64_t checksum_of_stores(const Collectives& tasks) {
  Sum<std::uint64_t> sum;
  std::uint64_t number = 0;
  for (const Store* store : all_stores()) {
    ++number;
    if (!store->is_unpadded()) continue;
    for (const Block* block : store->env().owned())
      sum.contribute(checksum_of(*store, *block, number));
  }
  tasks.combine(sum);
  return sum.value();
}

void restore_stores(const File& file, const std::vector<Part>& parts) {
  const std::vector<Store*> stores = all_stores();
  if (stores.size() != parts.size())
    throw Error("it is from another problem: it holds ", parts.size(),
                " fields, and the program has ", stores.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Store& store = *stores[i];
    const std::string saved = described(parts[i].name, parts[i].element_size, parts[i].blocks);
    const std::string wanted =
        described(store.name(), store.element_size(), store.env().block_count());
    if (saved != wanted)
      throw Error("it is from another problem: it holds ", saved, ", where the program has ",
                  wanted);
    for (const Block* block : store.env().owned())
      store.load(*block, read_block(file, parts[i], block->id));
  }
  for (Env* env : Env::all()) env->reset_mmat();
}

} // namespace hpcweave::checkpoint
