/// The decoders, one for each family of instructions, and the way that they make a handler out of
/// a lambda which computes a result from values.
#pragma once

#include "machine/thread.hpp"
#include "ptx/builder.hpp"

#include <functional>
#include <utility>

namespace hpcweave::simulator {

/// The `@p` or `@!p` before an instruction.
struct Guard {
  Slot predicate;
  bool runs_if;
};

/// Emits the code of `statement`, or refuses the module.
void decode(Statement& statement, std::optional<Guard> guard, Builder& builder);
/// Emits the return that a function's closing brace implies.
void decode_end(Builder& builder);

// Each emits the code of `statement`, or returns false if that is not of its family.
bool decode_move(Statement& statement, Builder& builder);
bool decode_access(Statement& statement, Builder& builder);
bool decode_collective(Statement& statement, Builder& builder);
bool decode_floating(Statement& statement, Builder& builder);
bool decode_integer(Statement& statement, Builder& builder);

/// A handler, if the instruction is known for its type, and the number of its sources.
struct Operation {
  Handler handler = nullptr;
  unsigned arity = 0;
};

/// Emits `operation` with the statement's result and sources, and then `extra`.
void emit_operation(const Statement& statement, Builder& builder, Operation operation,
                    std::optional<Slot> extra = {});

/// Stores in the first slot what `F` gives for the next slots, read as `Sources`.
template <class F, class... Sources>
const Instruction* compute(const Instruction& at, Thread& thread) {
  [&]<std::size_t... i>(std::index_sequence<i...>) {
    thread[at.slots[0]] = to_word(F()(from_word<Sources>(thread[at.slots[i + 1]])...));
  }(std::index_sequence_for<Sources...>());
  return &at + 1;
}

/// The handler of a lambda whose `arity` sources are all read as `T`.
template <class T, unsigned arity, class F> constexpr Handler on(F) {
  if constexpr (arity == 1)
    return compute<F, T>;
  else if constexpr (arity == 2)
    return compute<F, T, T>;
  else if constexpr (arity == 3)
    return compute<F, T, T, T>;
  else
    return compute<F, T, T, T, T>;
}

/// For an operation in which high bits never reach low ones, so that one handler serves all widths.
template <unsigned arity, class F> constexpr Handler on_words(F operation) {
  return on<Word, arity>(operation);
}

template <class... T> struct Types {};
using Integers =
    Types<std::uint16_t, std::int16_t, std::uint32_t, std::int32_t, std::uint64_t, std::int64_t>;
using AllIntegers = Types<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                          std::int32_t, std::uint64_t, std::int64_t>;
using LongIntegers = Types<std::uint32_t, std::int32_t, std::uint64_t, std::int64_t>;
using Floats = Types<float, double>;

/// What `make` gives for a value of the one among `T` that `type` names, or else null.
template <class... T, class Make> Handler for_type(Types<T...>, Type type, Make make) {
  Handler handler = nullptr;
  ((handler = type == Type::of<T>() ? make(T()) : handler), ...);
  return handler;
}

/// The operation of a lambda whose `arity` sources all have `type`.
template <unsigned arity, class... T, class F> Operation on_type(Types<T...> types, Type type, F) {
  return {for_type(types, type, []<class U>(U) { return on<U, arity>(F()); }), arity};
}

} // namespace hpcweave::simulator
