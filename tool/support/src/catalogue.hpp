/// What all the units of a program have listed.
#pragma once

#include <hpcweave/weaving/layouts.hpp>

#include <map>
#include <span>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace hpcweave::weaving {

struct Catalogue {
  struct Variable {
    const Layouts* unit;
    unsigned type;
    const volatile void* (*address)();
  };
  struct LateVariable {
    const Layouts* unit;
    unsigned type;
    const volatile void* address;
    std::uint64_t first_digest;
  };
  struct Type {
    const Layouts* unit;
    unsigned type;
  };
  struct DynamicType {
    const Layouts* unit;
    Key (*key)();
  };

  /// It outlives every other object.
  static Catalogue& instance();

  /// The fields, variables and functions that `start` leads to in any unit, except those that
  /// vouched code changes. `start` is a node of `unit` alone.
  std::unordered_set<Key> reads_of(const Layouts& unit, Key start) const;
  bool has_size(Key type, std::size_t size) const;
  /// Its name and place, if a unit that is not woven reads it. Otherwise null.
  const char* plain_name_of(Key variable) const;

  std::vector<const Layouts*> units;
  std::multimap<const Root*, LateVariable> late_variables; ///< by the code that reads them
  std::unordered_map<const void*, Type> erased;            ///< what each `void*` was before
  /// The first digest of each variable that a local static's initialiser reads.
  std::map<std::pair<Key, const volatile void*>, std::uint64_t> settled;
  std::unordered_multimap<Key, std::span<const Key>> edges;
  std::multimap<Key, Variable> variables;
  std::unordered_map<const std::type_info*, DynamicType> types;
  std::unordered_multimap<std::size_t, Key (*)()> sizes; ///< and the types that have them
  std::unordered_map<void (*)(), Key> functions;
  std::map<Key, const char*> out_of_reach; ///< see `list_out_of_reach`
  /// These come from units that are not woven.
  std::map<Key, const char*> plain_names;
  std::unordered_map<const std::type_info*, std::pair<const Layouts*, const Root*>> plain_types;
};

} // namespace hpcweave::weaving
