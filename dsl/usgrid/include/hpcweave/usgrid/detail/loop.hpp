/// The elements that a loop visits, and the checks of its arguments.
#pragma once

#include <hpcweave/dsl/kernel.hpp>
#include <hpcweave/usgrid/detail/relation.hpp>
#include <hpcweave/usgrid/set.hpp>

namespace hpcweave::usgrid::detail {

class Loop {
public:
  Loop(const Set& set, std::source_location site = std::source_location::current())
      : set_(set), site_(site) {}
  Loop(const Subset& subset, std::source_location site = std::source_location::current())
      : set_(subset.set()), members_(subset.members()), site_(site) {}

  const Set& set() const { return set_; }
  std::source_location site() const { return site_; }
  /// Null for the whole set.
  const std::shared_ptr<Members>& members() const { return members_; }

  /// The range and the site, for a launch that follows at once.
  dsl::Declaration head() const;
  /// Likewise for one that completes this loop, over the rows of `links`.
  dsl::Declaration head_of_sequel(const Links& links) const;

  // Each throws an Error that names the loop's line.

  /// The field `name`, which is on `set`, is given directly.
  void check_direct(const std::string& name, const Elements& set) const;
  /// The field `name`, which is on `set`, is reached through the maps of `path`.
  void check_path(const std::string& name, const Elements& set,
                  std::initializer_list<const Relation*> path) const;
  /// `store` has none of the outside values that `map` names, or all.
  void check_outside(const Store& store, const Relation& map) const;
  /// The rows of `map` are as long as when the field `name` was made on it, at `shape`.
  void check_shape(const std::string& name, const Relation& map, std::uint64_t shape) const;

private:
  template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const;

  Set set_;
  std::shared_ptr<Members> members_;
  std::source_location site_;
};

} // namespace hpcweave::usgrid::detail
