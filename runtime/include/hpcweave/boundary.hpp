/// A Store's own branch of the Env tree: the Static, Arithmetic and Reference blocks that hold the
/// addresses outside its domain. It is searched last, and where its blocks overlap the first wins.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/dsl/bytes.hpp>
#include <hpcweave/dsl/window.hpp>

#include <functional>

namespace hpcweave {

/// Writes or changes the values of `box`, in a window whose origin is `box.lo`. Any thread may call
/// it, for any part of its block, so it must depend on nothing but its arguments.
using BoxFunction = std::function<void(const Box& box, Window values)>;

/// Sends an address to `shift + direction * address`, where each direction is 1 or -1.
struct Mapping {
  Address shift;
  Address direction = ones;

  Address operator()(Address address) const { return shift + direction * address; }
  Box operator()(const Box& box) const {
    const Address first = (*this)(box.lo), last = (*this)(box.hi - ones);
    return {lower(first, last), upper(first, last) + ones};
  }
};

struct VirtualBlock : Block {
  BoxFunction function; ///< gives the values or, in a Reference block, adjusts them; may be empty
  Mapping mapping;      ///< of a Reference block
};

class Boundary {
public:
  /// `values` holds one element for each address of `box`, with x running fastest.
  void add_static(const Box& box, Bytes values);
  void add_arithmetic(const Box& box, BoxFunction compute);
  /// Addresses of `box` stand for their images, which may lie in another virtual block as long as
  /// every chain ends. `adjust`, if given, then changes the values.
  void add_reference(const Box& box, Mapping mapping, BoxFunction adjust = {});
  void clear() { blocks_.clear(); }

  const std::vector<VirtualBlock>& blocks() const { return blocks_; }
  const VirtualBlock* find(Address address) const;

private:
  std::vector<VirtualBlock> blocks_;
};

} // namespace hpcweave
