/// The last launch of a deposit: each value of the field gains what the sheets have for it.
#pragma once

#include <hpcweave/coupling/detail/folding.hpp>
#include <hpcweave/coupling/detail/numbers.hpp>
#include <hpcweave/dsl/components.hpp>
#include <hpcweave/sgrid/detail/unwritten.hpp>

namespace hpcweave::coupling::detail {

template <class T> struct Collecting : dsl::Argument {
  using Amount = Numbers<T>::Doubles;
  enum Port : std::size_t { terms_port, field_port };
  static constexpr std::size_t access_count = 2;

  dsl::Range range() const { return {field.env(), field.domain()}; }
  void declare(dsl::Declaration& kernel) const {
    kernel.add(dsl::reads(sums, folding));
    kernel.add(dsl::modifies(field));
  }

  HPCWEAVE_PART_OF_SWEEP void sweep(const dsl::Piece& piece) const {
    const auto* starts = static_cast<const std::uint32_t*>(piece.ports[terms_port].table);
    for_each_address({{}, piece.box.shape()}, [&](Address at) { add(piece, at, starts++); });
  }

  dsl::BlockTable table() const { return folding.starts(); }
  static void compute(const dsl::Spot& spot) {
    const Index number = Box{{}, spot.piece.box.shape()}.offset_of(spot.at);
    add(spot.piece, spot.at, spot.table<std::uint32_t>(0) + number);
  }

  /// To the value `at`, its terms from `start[0]` up to `start[1]`.
  HPCWEAVE_PART_OF_SWEEP static void add(const dsl::Piece& piece, Address at,
                                         const std::uint32_t* start) {
    const Amount* terms = piece.in<Amount>(terms_port);
    Amount sum{};
    for (std::uint32_t term = start[0]; term < start[1]; ++term) sum += terms[term];
    const dsl::Port& port = piece.ports[field_port];
    const T old = dsl::Components<T>::load(port.in.at(at), port.in.word_stride);
    if (!sgrid::detail::is_unwritten(old)) sum += Numbers<T>::of(old);
    dsl::Components<T>::store(port.out.at(at), port.out.word_stride, Numbers<T>::element(sum));
  }

  Folding& folding;
  Store &sums, &field;
};

} // namespace hpcweave::coupling::detail
