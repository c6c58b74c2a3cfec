/// Loads, stores and atomics. Memory is sequentially consistent here, so orderings, scopes and
/// cache hints change no value.
#include "ptx/decode.hpp"

#include <cstring>

namespace hpcweave::simulator {
namespace {

/// The last slot holds the address. Those before it hold values.
constexpr std::size_t address_slot = 4;

template <class T> std::byte* locate(const Instruction& at, Thread& thread, Access access) {
  const Word address = thread[at.slots[address_slot]] + at.offset;
  return thread.locate(at.space, address, at.count * sizeof(T), access);
}

template <class T> T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T> void write(std::byte* to, T value) { std::memcpy(to, &value, sizeof value); }

template <class T> const Instruction* load(const Instruction& at, Thread& thread) {
  const std::byte* from = locate<T>(at, thread, Access::load);
  for (unsigned i = 0; i < at.count; ++i)
    thread[at.slots[i]] = to_word(read<T>(from + i * sizeof(T)));
  return thread.after_access(at);
}

template <class T> const Instruction* load_read_only(const Instruction& at, Thread& thread) {
  const Word address = thread[at.slots[address_slot]] + at.offset;
  const Instruction* next = load<T>(at, thread);
  thread.block().launch->cache.note(address, at.count * sizeof(T), ReadOnlyCache::loaded);
  return next;
}

template <class T> const Instruction* store(const Instruction& at, Thread& thread) {
  std::byte* to = locate<T>(at, thread, Access::store);
  for (unsigned i = 0; i < at.count; ++i) write(to + i * sizeof(T), T(thread[at.slots[i]]));
  return thread.after_access(at);
}

/// Stores what `F` gives for the old value and two sources, and keeps the old value.
template <class T, class F> const Instruction* update(const Instruction& at, Thread& thread) {
  std::byte* cell = locate<T>(at, thread, Access::update);
  const T old = read<T>(cell);
  write<T>(cell, F()(old, from_word<T>(thread[at.slots[1]]), from_word<T>(thread[at.slots[2]])));
  thread[at.slots[0]] = to_word(old);
  return thread.after_access(at);
}

template <class Types, class F> Handler updater(Types types, Type type, F) {
  return for_type(types, type, []<class T>(T) { return update<T, F>; });
}

Handler atomic_operation(Statement& s, Type type) {
  const auto of_integers = [type](auto f) { return updater(LongIntegers(), type, f); };
  // `add.f32` is left out: it flushes subnormal numbers.
  if (type == Type::of<double>() && s.take("add"))
    return updater(Floats(), type, [](auto old, auto b, auto) { return old + b; });
  if (s.take("add")) return of_integers([](Word old, Word b, Word) { return old + b; });
  if (s.take("and")) return of_integers([](Word old, Word b, Word) { return old & b; });
  if (s.take("or")) return of_integers([](Word old, Word b, Word) { return old | b; });
  if (s.take("xor")) return of_integers([](Word old, Word b, Word) { return old ^ b; });
  if (s.take("exch")) return of_integers([](Word, Word b, Word) { return b; });
  if (s.take("min")) return of_integers([](auto old, auto b, auto) { return std::min(old, b); });
  if (s.take("max")) return of_integers([](auto old, auto b, auto) { return std::max(old, b); });
  if (s.take("inc"))
    return of_integers([](Word old, Word limit, Word) { return old >= limit ? 0 : old + 1; });
  if (s.take("dec"))
    return of_integers(
        [](Word old, Word limit, Word) { return old - 1 >= limit ? limit : old - 1; });
  return nullptr;
}

void drop_ordering(Statement& statement) {
  statement.take_any({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  statement.take_any({"cta", "gpu", "gl", "sys"});
}

/// Emits `access`, whose values are in their slots already.
void emit_access(Statement& statement, Builder& builder, Instruction access, const Operand& where) {
  if (!access.run) statement.unsupported();
  drop_ordering(statement);
  const Builder::Address address = builder.address(where, statement.take_space());
  access.slots[address_slot] = address.base;
  access.offset = address.offset;
  access.space = address.space;
  Instruction& emitted = builder.emit(access.run);
  access.line = emitted.line;
  emitted = access;
}

void decode_transfer(Statement& statement, Builder& builder, bool stores) {
  Type type = statement.take_type();
  if (type.kind == Type::floating) type.kind = Type::unsigned_integer;
  statement.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  const bool is_read_only = !stores && statement.take("nc");

  Instruction access;
  access.run = for_type(AllIntegers(), type, [=]<class T>(T) {
    return stores ? store<T> : is_read_only ? load_read_only<T> : load<T>;
  });
  access.count = statement.take("v4") ? 4 : statement.take("v2") ? 2 : 1;
  const Operand& values = statement.operands(2)[stores];
  const auto items = values.kind == Operand::list ? std::span(values.items) : std::span(&values, 1);
  if (items.size() != access.count || access.count * type.bytes > 16) statement.unsupported();
  for (unsigned i = 0; i < access.count; ++i)
    access.slots[i] = stores ? builder.source(items[i]) : builder.destination(items[i]);
  emit_access(statement, builder, access, statement.operands()[!stores]);
}

void decode_atomic(Statement& statement, Builder& builder, bool has_result) {
  const Type type = statement.take_type();
  const bool compares = statement.take("cas");
  const auto& operands = statement.operands(has_result + 2 + compares);
  const auto swap_if_equal = [](auto old, auto expected, auto b) {
    return old == expected ? b : old;
  };

  Instruction access;
  access.run =
      compares ? updater(Integers(), type, swap_if_equal) : atomic_operation(statement, type);
  access.slots = {has_result ? builder.destination(operands[0]) : builder.allocate(),
                  builder.source(operands[has_result + 1]), builder.source(operands.back())};
  emit_access(statement, builder, access, operands[has_result]);
}

} // namespace

bool decode_access(Statement& statement, Builder& builder) {
  if (statement.is("ld") || statement.is("ldu") || statement.is("st"))
    decode_transfer(statement, builder, /*stores=*/statement.is("st"));
  else if (statement.is("atom") || statement.is("red"))
    decode_atomic(statement, builder, /*has_result=*/statement.is("atom"));
  else if (statement.is("membar") || statement.is("fence"))
    drop_ordering(statement);
  else
    return false;
  return true;
}

} // namespace hpcweave::simulator
