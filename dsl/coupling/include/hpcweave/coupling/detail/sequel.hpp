/// Launches work that completes a user's kernel, and calls no function of theirs.
///
/// A `Work` is a dsl::Argument that has a `range()` and no cursor. `work.sweep(piece)` computes a
/// piece, and `Work::compute(spot)` one element of it on a device, with the table `work.table()`.
#pragma once

#include <hpcweave/dsl/elementwise.hpp>

namespace hpcweave::coupling::detail {

template <class Work> struct Sequel : Work {
  using Parameter = void;
  const Work& open(const dsl::Piece& /*piece*/, std::size_t /*port*/) const { return *this; }
};

struct NoFunction {};

struct SequelLoop {
  template <class...> static dsl::Survey survey() { return {.may_throw = false}; }
  HPCWEAVE_PART_OF_SWEEP void operator()(const dsl::Piece& piece, NoFunction /*function*/,
                                         const auto& work) const {
    work.sweep(piece);
  }
};

template <class Work> void launch_sequel(const Work& work, std::source_location site) {
  dsl::launch(dsl::bound({.range = work.range(), .site = site, .is_sequel = true}, SequelLoop(),
                         NoFunction(), Sequel<Work>{work}));
}

} // namespace hpcweave::coupling::detail

namespace hpcweave::dsl {

template <> struct Single<coupling::detail::SequelLoop> : PlainSingle {
  Single(const coupling::detail::SequelLoop& /*loop*/, const Spot& /*spot*/, NoTerm& /*term*/) {}
  void operator()(coupling::detail::NoFunction /*function*/, auto&& single) const {
    single.finish();
  }
};

template <class Work> struct Single<coupling::detail::Sequel<Work>> : PlainSingle {
  static constexpr std::size_t table_count = 1;

  static void declare(const Work& work, Needs& needs) { needs.tables.push_back(work.table()); }
  Single(const Work& /*work*/, const Spot& spot, NoTerm& /*term*/) : spot(spot) {}
  void finish() { Work::compute(spot); }

  Spot spot;
};

} // namespace hpcweave::dsl
