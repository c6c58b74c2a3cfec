/// Gives every task all of a Store, packed in the order of its blocks. Collective.
#pragma once

#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/store.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave::usgrid::detail {

class AllBlocks : hpcweave::detail::Collection {
public:
  /// For a Store that was loaded outside any kernel, which is right even while steps are skipped.
  template <class T> static std::vector<T> of_input(const Store& store) {
    hpcweave::detail::Alone::refuse("derive a part of a mesh, or read all of a map or subset,");
    AllBlocks all;
    for (const Block* block : store.env().owned()) all.add(store, *block);
    combine(all);
    return all.values<T>();
  }

private:
  HPCWEAVE_PARALLEL_SAFE void add(const Store& store, const Block& block) {
    append(block.id, store.save(block));
  }

  template <class T> std::vector<T> values() const {
    std::vector<T> values(result().size() / sizeof(T));
    std::ranges::copy(result(), std::as_writable_bytes(std::span(values)).begin());
    return values;
  }
};

} // namespace hpcweave::usgrid::detail
