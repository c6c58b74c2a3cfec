/// A value that a pair of particles keeps for as long as their contact lasts.
///
///   ContactState<double> age(grains, "age");
///   for_each(grains.pairs(), write(age), [dt](Pair<3>, double& age) { age += dt; });
///
/// Each of the two has its own copy, as a pair kernel meets the pair once from each side. A contact
/// ends when a kernel that writes the state does not meet the pair, or a particle is removed. The
/// next one starts with the initial value.
#pragma once

#include <hpcweave/particle/detail/contact_arguments.hpp>
#include <hpcweave/particle/particles.hpp>

namespace hpcweave::particle {

/// `T` is plain data, as for an Attribute. A pair kernel may be given one ContactState: as it is,
/// for a `const T&`, or in `write`, for a `T&`.
template <class T> class ContactState {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
                    !std::is_array_v<T> && alignof(T) <= alignof(std::max_align_t),
                "a contact's state must be plain data, such as a number, a Vec3, a std::array or a "
                "struct of those");
  using Site = std::source_location;

public:
  /// `name` is like an attribute's.
  template <int D>
  ContactState(Particles<D>& particles, const std::string& name, T initial = {},
               Site site = Site::current())
      : initial_(initial) {
    detail::receive(site, initial);
    detail::StateRow<T> row{};
    for (int lane = 0; lane < detail::lanes; ++lane) row.set(lane, initial);
    contacts_ = std::make_unique<detail::Contacts>(particles.engine(), name, row.format,
                                                   std::as_bytes(std::span(&row, 1)), site);
  }

  // For hpcweave's own use.

  /// A kernel that only reads the state must end no contact, as lists that go by size could.
  static constexpr bool needs_all_pairs = true;

  detail::State<T, true> written() { return {*contacts_, initial_}; }
  detail::State<T, false> bind_to_pairs(detail::Engine& engine, Site site) const {
    return detail::State<T, false>(*contacts_, initial_).bind_to_pairs(engine, site);
  }

private:
  T initial_;
  std::unique_ptr<detail::Contacts> contacts_;
};

/// Has a pair kernel change the state: it gets a `T&`.
template <class T> detail::State<T, true> write(ContactState<T>& state) { return state.written(); }

} // namespace hpcweave::particle
