/// A kernel over connections, for one particle; see dsl/elementwise.hpp. The particle computes each
/// connection that it is in, and keeps its own part, in the order of link_loop.hpp.
#pragma once

#include <hpcweave/particle/detail/link_loop.hpp>
#include <hpcweave/particle/detail/single.hpp>

namespace hpcweave::particle::detail {

/// What the Single of an argument has unless it says otherwise.
struct SingleMember : dsl::PlainSingle {
  /// Before the kernel is called for a link, of which the particle is that member.
  void enter(const auto& /*link*/, Slot /*member*/) {}
  /// Afterwards.
  void leave(Slot /*member*/) {}
};

} // namespace hpcweave::particle::detail

namespace hpcweave::dsl {

template <> struct Single<particle::detail::LinkLoop> : PlainSingle {
  Single(const particle::detail::LinkLoop& /*loop*/, const Spot& /*spot*/, NoTerm& /*term*/) {}
  void operator()(const auto& kernel, auto&& shapes, auto&&... singles) const {
    shapes.for_each([&](const auto& shape, const auto& link, particle::detail::Slot member) {
      (singles.enter(link, member), ...);
      kernel(shape, particle::detail::as_lvalue(singles.parameter())...);
      (singles.leave(member), ...);
    });
    (singles.finish(), ...);
  }
};

template <int N, int D> struct Single<particle::detail::Shape<N, D>> : PlainSingle {
  using Argument = particle::detail::Shape<N, D>;
  using Slot = particle::detail::Slot;
  using Layout = particle::detail::LinkLayout;
  static constexpr std::size_t table_count = 1;

  static void declare(const Argument& argument, Needs& needs) {
    const particle::detail::Topology<N>& topology = argument.topology;
    needs.tables.emplace_back(topology.edition(),
                              [&topology](const Block& block) { return topology.lay_out(block); });
  }
  Single(const Argument& argument, const Spot& spot, NoTerm& /*term*/)
      : box(argument.box), positions(spot.in<Vec<D>>()), table(spot.table<std::byte>(0)),
        self(Slot(spot.at.x)) {}

  void for_each(const auto& visit) const {
    const Layout layout = *at<Layout>(0);
    const Slot* starts = at<Slot>(sizeof(Layout));
    for (Slot role = starts[self], end = starts[self + 1]; role < end; ++role) {
      const auto [number, member] = at<Layout::Role>(layout.roles)[role];
      const auto link = at<particle::detail::Link<N>>(layout.links)[number];
      const auto x =
          particle::detail::array_from<N>([&](int k) { return positions[link.slots[k]]; });
      visit(particle::detail::shape_of(box, x, link.type, link.id), link, member);
    }
  }
  template <class T> const T* at(std::size_t offset) const {
    return reinterpret_cast<const T*>(table + offset);
  }

  particle::detail::Periods<D> box;
  const Vec<D>* positions;
  const std::byte* table;
  Slot self;
};

template <class T, int N>
struct Single<particle::detail::ReadMembers<T, N>> : particle::detail::SingleMember {
  Single(const particle::detail::ReadMembers<T, N>& /*argument*/, const Spot& spot,
         NoTerm& /*term*/)
      : values(spot.in<T>()) {}
  void enter(const particle::detail::Link<N>& link, particle::detail::Slot /*member*/) {
    members = particle::detail::array_from<N>([&](int k) { return values[link.slots[k]]; });
  }
  const std::array<T, N>& parameter() const { return members; }

  const T* values;
  std::array<T, N> members{};
};

template <class T, int N>
struct Single<particle::detail::Gains<T, N>> : Single<particle::detail::Write<T, false>> {
  using Slot = particle::detail::Slot;

  using Single<particle::detail::Write<T, false>>::Single;
  void enter(const particle::detail::Link<N>& /*link*/, Slot /*member*/) { gains = {}; }
  std::array<T, N>& parameter() { return gains; }
  // Indexing by `member` would take the gains out of their registers.
  void leave(Slot member) {
    T own = gains[0];
    particle::detail::unrolled<N>([&](int k) {
      if (Slot(k) == member) own = gains[k];
    });
    this->value += own;
  }

  std::array<T, N> gains{};
};

template <class T, int N>
struct Single<particle::detail::OncePerLink<particle::detail::Reduce<Sum<T>>, N>>
    : Single<particle::detail::Reduce<Sum<T>>> {
  using Base = Single<particle::detail::Reduce<Sum<T>>>;
  using Slot = particle::detail::Slot;

  using Base::Base;
  void enter(const particle::detail::Link<N>& /*link*/, Slot /*member*/) { of_link = 0; }
  auto parameter() { return typename Lanes<Sum<T>>::Lane(&of_link); }
  void leave(Slot member) {
    if (member == 0) this->term.sum += of_link;
  }

  decltype(Base::Term::sum) of_link = 0;
};

/// A Min or a Max.
template <class R, int N>
struct Single<particle::detail::OncePerLink<particle::detail::Reduce<R>, N>>
    : Single<particle::detail::Reduce<R>> {
  using Base = Single<particle::detail::Reduce<R>>;
  using Slot = particle::detail::Slot;

  using Base::Base;
  void enter(const particle::detail::Link<N>& /*link*/, Slot /*member*/) { before = this->offered; }
  void leave(Slot member) {
    if (member != 0) this->offered = before;
  }

  decltype(Base::offered) before{};
};

template <class R, int N>
struct Single<particle::detail::OncePerLink<particle::detail::ReduceArray<R>, N>>
    : particle::detail::SingleMember {
  using Argument = particle::detail::ReduceArray<R>;
  using Gate = particle::detail::Gate<Single<Argument>>;
  using Term = Single<Argument>::Term;
  static constexpr std::size_t table_count = Single<Argument>::table_count;

  static void declare(const Argument& argument, Needs& needs) {
    Single<Argument>::declare(argument, needs);
  }
  Single(const Argument& argument, const Spot& spot, Term& bins)
      : gate{{argument, spot, bins}, false} {}
  void enter(const particle::detail::Link<N>& /*link*/, particle::detail::Slot member) {
    gate.is_open = member == 0;
  }
  auto parameter() { return Bins<R, Gate>(gate); }

  Gate gate;
};

} // namespace hpcweave::dsl
