#include <hpcweave/usgrid/around.hpp>
#include <hpcweave/usgrid/detail/loop.hpp>

namespace hpcweave::usgrid::detail {

void Reading::refuse_outside() const {
  throw error_at(step->site(), "the kernel reads field '", store->name(),
                 "' where its map leads outside; test is_outside(k) first, loop over ",
                 "a subset such as mesh.interior(), or give the field values with set_outside");
}

void Reading::refuse_index(Index k, Index size) const { throw index_error(k, size); }

Error Reading::index_error(Index k, Index size) const {
  return error_at(step->site(), "the kernel uses the index ", k, " in a row of '", store->name(),
                  "' that has ", size, size == 1 ? " entry" : " entries", "; keep it below size()");
}

dsl::Declaration Loop::head() const {
  dsl::Declaration head{.range = set_.elements()->env(), .site = site_};
  Elements::drop_tables();
  if (const Members* members = members_.get())
    head.range = {*head.range.env, members->size(), [members](const Block& block) {
                    return members->stretches(block).empty() ? 0 : block.box.volume();
                  }};
  return head;
}

dsl::Declaration Loop::head_of_sequel(const Links& links) const {
  Env& env = links.readers()->env();
  Elements::drop_tables();
  const auto count = [&links](const Block& block) {
    const PackedRows rows = links.rows(block);
    return rows.entry_count() == 0 ? 0 : rows.size();
  };
  return {.range = {env, env.box().volume(), count}, .site = site_, .is_sequel = true};
}

template <class... Parts> void Loop::fail(const Parts&... parts) const {
  throw error_at(site_, parts...);
}

void Loop::check_direct(const std::string& name, const Elements& set) const {
  if (&set != set_.elements().get())
    fail("the loop is over '", set_.name(), "', but field '", name, "' is on ",
         set.name() == set_.name() ? "another " : "", "'", set.name(),
         "'; reach it through a map, as in ", "field[map] or add(field, map)");
}

void Loop::check_path(const std::string& name, const Elements& set,
                      std::initializer_list<const Relation*> path) const {
  const Elements* at = set_.elements().get();
  const char* start = "the loop's set";
  for (const Relation* map : path) {
    if (&map->from() != at)
      fail("the map '", map->name(), "' to field '", name, "' does not start at ", start, ", '",
           at->name(), "'");
    at = &map->to();
    start = "the end of the map before";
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
