/// The argument that `deposit(field)` becomes. A kernel writes only its own elements, so a deposit
/// takes three launches:
///
/// 1. The user's kernel leaves each particle's amount beside it.
/// 2. Each block spreads those over its sheet; see spreading.hpp.
/// 3. The field collects the sheets; see collecting.hpp.
#pragma once

#include <hpcweave/coupling/detail/collecting.hpp>
#include <hpcweave/coupling/detail/sequel.hpp>
#include <hpcweave/coupling/detail/spreading.hpp>

namespace hpcweave::coupling::detail {

template <class T> struct AmountCursor {
  Numbers<T>::Doubles* amounts;

  T take(Slot) const { return Numbers<T>::element({}); }
  static T& parameter(T& amount) { return amount; }
  void put(Slot slot, const T& amount) { amounts[slot] = Numbers<T>::of(amount); }
  void finish() {}
};

template <Shape S, class T, int D>
struct Deposited : particle::detail::ArgumentOf<AmountCursor<T>> {
  using Amount = Numbers<T>::Doubles;
  static constexpr std::size_t access_count = 1;
  static constexpr bool is_written = true;

  Deposited(Engine& engine, FieldState& field, std::source_location site, int number)
      : engine(engine), field(field), site(site),
        folding(engine.attached<Workshop>().folding(engine, field, S, site)),
        amounts(engine.attached<Workshop>().amounts(engine, number, sizeof(Amount), site).store) {}

  void declare(dsl::Declaration& kernel) const { kernel.add({&amounts, dsl::Use::scratch}); }
  AmountCursor<T> open(const dsl::Piece& piece, std::size_t port) const {
    return {piece.out<Amount>(port)};
  }
  void complete() const {
    engine.regroup(site);
    Store& sums = engine.attached<Workshop>().sums(engine, folding.sheets(), sizeof(Amount), site);
    launch_sequel(Spreading<S, Amount, D>{{}, engine, folding, amounts, sums}, site);
    launch_sequel(Collecting<T>{{}, folding, sums, field.store()}, site);
  }

  Engine& engine;
  FieldState& field;
  std::source_location site;
  Folding& folding;
  Store& amounts;
};

} // namespace hpcweave::coupling::detail

namespace hpcweave::dsl {

template <coupling::Shape S, class T, int D>
struct Single<coupling::detail::Deposited<S, T, D>> : PlainSingle {
  using Argument = coupling::detail::Deposited<S, T, D>;

  Single(const Argument& /*argument*/, const Spot& spot, NoTerm& /*term*/)
      : cursor{spot.out<typename Argument::Amount>()}, slot(spot.at.x) {}
  T& parameter() { return amount; }
  void finish() { cursor.put(slot, amount); }

  coupling::detail::AmountCursor<T> cursor;
  coupling::detail::Slot slot;
  T amount = cursor.take(slot);
};

} // namespace hpcweave::dsl
