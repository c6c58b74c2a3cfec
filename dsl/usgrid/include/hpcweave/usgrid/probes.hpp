/// Many values of a field at once.
#pragma once

#include <hpcweave/detail/probe_set.hpp>
#include <hpcweave/usgrid/field.hpp>

namespace hpcweave::usgrid {

/// Elements of a set at which any of its fields can be sampled, again and again.
class Probes {
public:
  /// Collective. The `ids` may come in any order, and may repeat.
  Probes(const Set& set, const std::vector<Id>& ids)
      : set_(set), probes_(set.placed()->env(), addresses_of(*set.placed(), ids)),
        digest_(hpcweave::detail::digest_of(ids)) {}

  /// What `field.at` gives for each element, on every rank, for the price of one reduction.
  template <class T>
  std::vector<T> sample(const ConstField<T>& field,
                        std::source_location site = std::source_location::current()) const {
    if (field.set() != set_)
      throw Error("cannot sample field '", field.name(), "', which is on '", field.set().name(),
                  "', with the probes of another set '", set_.name(), "'");
    hpcweave::detail::receive(site, digest_, field.name());
    return probes_.sample<T>(field.store(), site);
  }

private:
  static std::vector<Address> addresses_of(const detail::Elements& set, std::span<const Id> ids) {
    const std::span<const Id> positions = set.positions();
    std::vector<Address> addresses;
    for (const Id number : ids) {
      set.check_number(number);
      addresses.push_back({positions[number], 0, 0});
    }
    return addresses;
  }

  Set set_;
  hpcweave::detail::ProbeSet probes_;
  std::uint64_t digest_;
};

} // namespace hpcweave::usgrid
