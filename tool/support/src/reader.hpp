/// A type's layout, cut down to what one piece of code reads of it.
#pragma once

#include "catalogue.hpp"

namespace hpcweave::weaving {

struct Selection {
  struct Member {
    std::size_t offset;
    const Selection* type;
  };

  const Selection& element() const { return *members.front().type; }
  /// Whether a row of them is one run of bytes.
  bool is_dense() const { return shape == Shape::bytes && detail == size; }

  Shape shape = Shape::opaque;
  std::size_t size = 0, alignment = 1;
  /// As in Layout, but zero for a pointer that is not indexed or a container whose order counts.
  std::uint64_t detail = 0;
  std::vector<Member> members;
  /// It leads to no other memory.
  bool is_flat = false;
  /// A pointer that may be an end, and so is followed only into a listed array.
  bool is_iterator = false;
};

/// Null if the unit has none with that key.
const Root* find_root(const Layouts& unit, Key key);

class Reader {
public:
  struct Variable {
    Key key;
    const volatile void* (*address)();
    const Selection* type;
  };
  /// The most derived object, or the target of a std::function.
  struct Dynamic {
    const Layouts* unit = nullptr;
    const Root* root = nullptr;
  };

  /// Null if the unit has no such root.
  static const Reader* find(const Layouts& unit, Key key);
  /// Empty if no unit has listed it.
  static Dynamic find(const std::type_info* type);

  Reader(const Layouts& unit, const Root& root);

  const Root& root() const { return root_; }
  const Selection& type() const { return *type_; }
  const std::vector<Variable>& variables() const { return variables_; }
  /// Those of the local statics that the code may be the first to reach.
  const std::vector<const Reader*>& initialisers() const { return initialisers_; }
  /// The text of what the code reads and no unit can list, or null.
  const char* out_of_reach() const { return out_of_reach_; }
  bool uses(Key key) const { return reads_.contains(key); }
  const Selection& select(const Layouts& unit, unsigned type) const;

private:
  bool can_do_without(Key out_of_reach) const;
  void select_members(const Layouts& unit, std::span<const Part> parts, Selection& record) const;

  const Root& root_;
  std::unordered_set<Key> reads_;
  mutable std::unordered_map<const Layout*, Selection> selections_;
  const Selection* type_;
  std::vector<Variable> variables_;
  std::vector<const Reader*> initialisers_;
  const char* out_of_reach_ = nullptr;
};

} // namespace hpcweave::weaving
