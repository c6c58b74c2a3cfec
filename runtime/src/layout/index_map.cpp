#include <hpcweave/dsl/index_map.hpp>
#include <hpcweave/error.hpp>

namespace hpcweave::dsl {

void IndexMap::check() const {
  for (int axis = 0; axis < 3; ++axis) {
    for (const Index factor : {times[axis], over[axis]})
      if (factor < 1 || factor > greatest_factor)
        throw Error("cannot scale indices by ", factor, " on axis ", axis,
                    ": a factor must be from 1 to ", greatest_factor);
    if (plus[axis] < -greatest_plus || plus[axis] > greatest_plus)
      throw Error("cannot shift indices by ", plus[axis], " on axis ", axis, ": the limit is ",
                  greatest_plus);
  }
}

Box IndexMap::operator()(const Box& box) const {
  const Address first = (*this)(box.lo);
  return {first, box.empty() ? first : (*this)(box.hi - ones) + ones};
}

Box IndexMap::preimage(const Box& box) const {
  Box found;
  for (int axis = 0; axis < 3; ++axis) {
    const auto first_to_reach = [&](Index image) {
      return -floor_divide(plus[axis] - image * over[axis], times[axis]);
    };
    found.lo[axis] = first_to_reach(box.lo[axis]);
    found.hi[axis] = first_to_reach(box.hi[axis]);
  }
  return found;
}

} // namespace hpcweave::dsl
