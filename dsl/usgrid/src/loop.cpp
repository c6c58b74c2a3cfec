#include <hpcweave/usgrid/detail/loop.hpp>

namespace hpcweave::usgrid::detail {

template <class... Parts> void Loop::fail(const Parts&... parts) const {
  throw Error(site_.file_name(), ':', site_.line(), ": ", parts...);
}

void Loop::check_direct(const std::string& name, const Elements& set) const {
  if (&set != set_.elements().get())
    fail("the loop is over '", set_.name(), "', but field '", name, "' is on ",
         set.name() == set_.name() ? "another " : "", "'", set.name(), "'; reach it through a map");
}

void Loop::check_path(const std::string& name, const Elements& set,
                      std::initializer_list<const Relation*> path) const {
  const Elements* at = set_.elements().get();
  for (const Relation* map : path) {
    if (&map->from() != at)
      fail("the map '", map->name(), "' to field '", name, "' does not start at ",
           map == *path.begin() ? "the loop's set" : "the end of the map before", ", '", at->name(),
           "'");
    at = &map->to();
  }
  if (at != &set)
    fail("field '", name, "' is on '", set.name(), "', but its map leads to ",
         set.name() == at->name() ? "another " : "", "'", at->name(), "'");
}

void Loop::check_outside(const Store& store, const Relation& map) const {
  for (const VirtualBlock& values : store.boundary().blocks())
    if (values.box.volume() < map.outside_count())
      fail("the map '", map.name(), "' names outside(", map.outside_count() - 1, "), but field '",
           store.name(), "' has outside values only up to ", values.box.volume() - 1);
}

void Loop::check_shape(const std::string& name, const Relation& map, std::uint64_t shape) const {
  if (shape != map.shape())
    fail("rows of the map '", map.name(), "' have changed length since field '", name,
         "' was made on it; make the field anew");
}

} // namespace hpcweave::usgrid::detail
