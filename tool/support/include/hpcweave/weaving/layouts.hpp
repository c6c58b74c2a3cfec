/// The tables in which the weaver tells `digest` how a unit's types lie in memory, and what its
/// code reads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hpcweave::weaving {

/// The hash of the name of a type, field, variable or function. All units agree on it.
using Key = std::uint64_t;

/// Leads to the fields and variables that vouched code changes, which each process has to itself.
inline constexpr Key changed_under_vouch = 1;
/// Code that uses these may meet a variable, or an object's class, that no unit can list.
inline constexpr Key unlisted_variable = 2, unlisted_class = 3;
/// The name of a Root that has no type, and stands for the initialiser of a local static.
inline constexpr Key of_initialiser = 4;
/// Stands for the field of a capture that no digest reads, and that `detach` must still find.
inline constexpr Key never_read = 5;

/// The node of what a function may read if no woven unit defines it.
constexpr Key if_unwoven(Key function) { return ~function; }

/// What a digest cannot read.
enum class BlindSpot {
  array,
  erased,
  iterator,
  library_class,
  overlay,
  closure,
  namesakes,
  dynamic_type,
  variable,
  initialiser,
  nesting,
};

/// A member of a record. In other types, the first part has the element's type, and the parts'
/// offsets are those that the Shape lists.
struct Part {
  std::size_t offset;
  unsigned type;
  /// It counts only for code that reads this field. Zero if it always does. A pointer counts as
  /// indexed, and a node as stepped, only for code that uses this Key of its element.
  Key field;
};

enum class Shape : unsigned char {
  opaque,
  bytes,     ///< `detail` of them
  bits,      ///< those of one byte that are set in `detail`
  record,    ///< members
  overlay,   ///< the members of a union
  array,     ///< the first of `detail` elements
  reference, ///< an address that is valid or null
  pointer,   ///< any address; `detail` is the Key of indexing such pointers, or zero in an iterator
  erased,    ///< a `void*`; `detail` is the Key of casting one back
  weak,      ///< a weak_ptr: object, counts
  virtual_base, ///< `detail` is how far before the virtual table its offset is kept
  node,         ///< the iterator of a chain or, if `detail` is set, of a tree
  code,         ///< the address of a function
  range,        ///< begin, end
  counted,      ///< begin, count
  bit_range,    ///< first word, last word, bits in that
  deque,        ///< begin, end
  ring,         ///< the head of a doubly linked list
  chain,        ///< the head of a singly linked list, perhaps the count
  tree,         ///< the header, the count
  optional,     ///< value, flag
  variant,      ///< an index of `detail` bytes, and then the alternatives
  function,     ///< a std::function: storage, manager
  any,          ///< a std::any: manager
  incomplete,   ///< a class that another unit may have as the Root whose Key is `detail`
  unreadable,   ///< `detail` is the BlindSpot
};

struct Layout {
  Shape shape;
  unsigned first_part, parts;
  /// The size is zero if it is not known.
  std::size_t size, alignment;
  /// For a chain or a tree, the Key of iterating over it, or zero if its order always counts. For a
  /// record, whether it is polymorphic.
  std::uint64_t detail;
  /// A closure's Key, so that its size can be checked against the compiler's. Otherwise zero.
  Key mark;
};

/// Whatever uses `key` uses these as well. Every unit may add to a node.
struct Node {
  Key key;
  unsigned first_edge, edges;
};

/// A type that a digest starts from. Its `key` is also the node of what is read of it.
struct Root {
  Key key;
  unsigned type;
  /// Tells it from the other types that a base class or a std::function may stand for.
  Key name;
};

/// A variable with static storage.
struct Global {
  Key key;
  unsigned type;
};

/// Each array ends with an entry that is all zeros.
struct Layouts {
  const Layout* types;
  const Part* parts;
  const Node* nodes;
  const Key* edges;
  const Root* roots;
  const Global* globals;
};

} // namespace hpcweave::weaving
