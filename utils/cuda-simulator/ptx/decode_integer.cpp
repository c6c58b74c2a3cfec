/// Integer arithmetic, comparisons and conversions, and operations on bits and predicates.
#include "ptx/decode.hpp"

namespace hpcweave::simulator {
namespace {

using std::uint32_t;
using Bits = Types<uint32_t, Word>;

template <class T> constexpr unsigned width = 8 * sizeof(T);
/// Holds any product of two `T`.
template <class T> using Wide = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;

Word low_bits(unsigned count) { return count >= 64 ? ~Word(0) : (Word(1) << count) - 1; }

// A GPU does not trap on a division by zero, or on one that overflows.
constexpr auto divide = []<class T>(T a, T b) {
  if (b == 0) return T(-1);
  return std::is_signed_v<T> && b == T(-1) ? T(-Word(a)) : T(a / b);
};
constexpr auto remainder = []<class T>(T a, T b) {
  if (b == 0) return T(-1);
  return std::is_signed_v<T> && b == T(-1) ? T(0) : T(a % b);
};

// Unlike a CPU, a GPU clamps the distance of a shift.
constexpr auto shift_left = [](Word a, Word distance) {
  return uint32_t(distance) >= 64 ? 0 : a << uint32_t(distance);
};
template <class T> struct ShiftRight {
  T operator()(T a, uint32_t distance) const { return Wide<T>(a) >> std::min(distance, width<T>); }
};

template <class T> struct ExtractField {
  T operator()(T a, std::uint8_t position, std::uint8_t length) const {
    if (length == 0) return 0;
    const Word field = ShiftRight<T>()(a, position);
    const unsigned kept = std::min<unsigned>(length, width<T>);
    const bool negative = std::is_signed_v<T> && (field >> (kept - 1) & 1);
    return negative ? field | ~low_bits(kept) : field & low_bits(kept);
  }
};

constexpr auto insert_field = [](Word field, Word base, Word position, Word length) {
  const Word mask = shift_left(low_bits(length & 0xff), position & 0xff);
  return (base & ~mask) | (shift_left(field, position & 0xff) & mask);
};

constexpr auto reverse_bits = []<class T>(T a) {
  T reversed = 0;
  for (unsigned bit = 0; bit < width<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
  return reversed;
};

constexpr auto permute_bytes = [](uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (unsigned byte = 0; byte < 4; ++byte, selectors >>= 4) {
    const auto chosen = std::int8_t((Word(high) << 32 | low) >> 8 * (selectors & 7));
    result |= uint32_t(std::uint8_t(selectors & 8 ? chosen >> 7 : chosen)) << 8 * byte;
  }
  return result;
};

template <bool left, bool clamps> struct FunnelShift {
  uint32_t operator()(uint32_t low, uint32_t high, uint32_t distance) const {
    distance = clamps ? std::min(distance, 32u) : distance % 32;
    const Word both = Word(high) << 32 | low;
    return left ? both << distance >> 32 : both >> distance;
  }
};

Operation funnel_shift(Statement& statement) {
  constexpr Handler handlers[2][2] = {
      {on<uint32_t, 3>(FunnelShift<false, false>()), on<uint32_t, 3>(FunnelShift<false, true>())},
      {on<uint32_t, 3>(FunnelShift<true, false>()), on<uint32_t, 3>(FunnelShift<true, true>())}};
  return {handlers[statement.take_one({"r", "l"})][statement.take_one({"wrap", "clamp"})], 3};
}

Operation multiply(Statement& statement, Type type) {
  if (statement.take("lo")) return {on_words<2>(std::multiplies()), 2};
  if (statement.take("wide"))
    return on_type<2>(Integers(), type, [](auto a, auto b) { return Word(a) * Word(b); });
  statement.take_one({"hi"});
  return on_type<2>(Integers(), type,
                    []<class T>(T a, T b) { return T(Wide<T>(a) * b >> width<T>); });
}

Operation multiply_and_add(Statement& statement, Type type) {
  using MultiplyAdd = decltype([](auto a, auto b, Word c) { return Word(a) * Word(b) + c; });
  if (statement.take("lo")) return {on_words<3>(MultiplyAdd()), 3};
  statement.take_one({"wide"});
  return {for_type(Integers(), type, []<class T>(T) { return compute<MultiplyAdd, T, T, Word>; }),
          3};
}

Operation compare(Statement& statement, Type type) {
  switch (statement.take_one({"eq", "ne", "lt", "lo", "le", "ls", "gt", "hi", "ge", "hs"})) {
  case 0: return on_type<2>(Integers(), type, std::equal_to());
  case 1: return on_type<2>(Integers(), type, std::not_equal_to());
  case 2:
  case 3: return on_type<2>(Integers(), type, std::less());
  case 4:
  case 5: return on_type<2>(Integers(), type, std::less_equal());
  case 6:
  case 7: return on_type<2>(Integers(), type, std::greater());
  default: return on_type<2>(Integers(), type, std::greater_equal());
  }
}

Operation convert(Type to, Type from) {
  return {for_type(AllIntegers(), to,
                   [from]<class To>(To) {
                     return on_type<1>(AllIntegers(), from, [](auto a) { return To(a); }).handler;
                   }),
          1};
}

Operation arithmetic(Statement& s, Type type) {
  if (s.is("add")) return {on_words<2>(std::plus()), 2};
  if (s.is("sub")) return {on_words<2>(std::minus()), 2};
  if (s.is("neg")) return {on_words<1>(std::negate()), 1};
  if (s.is("mul")) return multiply(s, type);
  if (s.is("mad")) return multiply_and_add(s, type);
  if (s.is("div")) return on_type<2>(Integers(), type, divide);
  if (s.is("rem")) return on_type<2>(Integers(), type, remainder);
  if (s.is("min"))
    return on_type<2>(Integers(), type, [](auto a, auto b) { return a < b ? a : b; });
  if (s.is("max"))
    return on_type<2>(Integers(), type, [](auto a, auto b) { return a < b ? b : a; });
  if (s.is("abs"))
    return on_type<1>(Integers(), type, [](auto a) { return a > 0 ? Word(a) : -Word(a); });
  if (s.is("setp")) return compare(s, type);
  if (s.is("cvt")) return convert(type, s.take_type());
  return {};
}

Operation bitwise(Statement& s, Type type) {
  if (s.is("and")) return {on_words<2>(std::bit_and()), 2};
  if (s.is("or")) return {on_words<2>(std::bit_or()), 2};
  if (s.is("xor")) return {on_words<2>(std::bit_xor()), 2};
  if (s.is("not")) return {on_words<1>(std::bit_not()), 1};
  if (s.is("shl")) return {on_words<2>(shift_left), 2};
  if (s.is("shr"))
    return {
        for_type(Integers(), type, []<class T>(T) { return compute<ShiftRight<T>, T, uint32_t>; }),
        2};
  if (s.is("shf")) return funnel_shift(s);
  if (s.is("bfe"))
    return {for_type(
                LongIntegers(), type,
                []<class T>(T) { return compute<ExtractField<T>, T, std::uint8_t, std::uint8_t>; }),
            3};
  if (s.is("bfi")) return {on_words<4>(insert_field), 4};
  if (s.is("prmt")) return {on<uint32_t, 3>(permute_bytes), 3};
  if (s.is("brev")) return on_type<1>(Bits(), type, reverse_bits);
  if (s.is("popc")) return on_type<1>(Bits(), type, [](auto a) { return std::popcount(a); });
  if (s.is("clz")) return on_type<1>(Bits(), type, [](auto a) { return std::countl_zero(a); });
  return {};
}

/// The slots are the result, two sources, the carry that goes in, and the carry that comes out.
template <class T, bool subtracts>
const Instruction* add_with_carry(const Instruction& at, Thread& thread) {
  const Wide<T> a = T(thread[at.slots[1]]),
                b = Wide<T>(T(thread[at.slots[2]])) + thread[at.slots[3]];
  const Wide<T> result = subtracts ? a - b : a + b;
  thread[at.slots[0]] = Word(result);
  thread[at.slots[4]] = result >> width<T> & 1;
  return &at + 1;
}

bool decode_with_carry(Statement& statement, Builder& builder, Type type) {
  const bool reads = statement.is("addc") || statement.is("subc");
  const bool writes = (reads || statement.is("add") || statement.is("sub")) && statement.take("cc");
  if (!reads && !writes) return false;
  const bool subtracts = statement.name().starts_with("sub");
  const Handler handler = for_type(Bits(), {Type::unsigned_integer, type.bytes}, [=]<class T>(T) {
    return subtracts ? add_with_carry<T, true> : add_with_carry<T, false>;
  });
  emit_operation(statement, builder, {handler, 2}, reads ? builder.carry() : builder.literal(0));
  builder.function().code.back().slots[4] = writes ? builder.carry() : builder.allocate();
  return true;
}

} // namespace

bool decode_integer(Statement& statement, Builder& builder) {
  const Type type = statement.take_type();
  if (decode_with_carry(statement, builder, type)) return true;
  Operation operation = arithmetic(statement, type);
  if (!operation.handler) operation = bitwise(statement, type);
  if (!operation.handler) return false;
  emit_operation(statement, builder, operation);
  return true;
}

} // namespace hpcweave::simulator
