/// Arithmetic, comparisons and conversions of `f32` and `f64`. Only instructions whose result
/// IEEE 754 fixes are known, so none with `.approx`, `.full` or `.ftz`.
#include "ptx/decode.hpp"

#include <cfenv>
#include <cmath>
#include <limits>

namespace hpcweave::simulator {
namespace {

/// A GPU's `f32` arithmetic gives one NaN, whatever went in. Its `f64` keeps payloads.
float canonical(float x) { return std::isnan(x) ? from_word<float>(0x7fffffff) : x; }
double canonical(double x) { return x; }

template <unsigned arity, class F> Operation on_floats(Type type, F) {
  return on_type<arity>(Floats(), type, [](auto... x) { return canonical(F()(x...)); });
}

/// The lesser or the greater, where -0 is less than +0.
template <bool greater, bool keeps_nan> struct Extreme {
  template <class T> T operator()(T a, T b) const {
    if (std::isnan(a)) return keeps_nan ? a : b;
    if (std::isnan(b)) return keeps_nan ? b : a;
    return (a == b ? std::signbit(a) : a < b) == greater ? b : a;
  }
};

template <bool greater> Operation extreme(Statement& statement, Type type) {
  return statement.take("NaN") ? on_floats<2>(type, Extreme<greater, true>())
                               : on_floats<2>(type, Extreme<greater, false>());
}

Operation exact_operation(Statement& s, Type type) {
  if (s.is("neg")) return on_type<1>(Floats(), type, std::negate());
  if (s.is("abs")) return on_type<1>(Floats(), type, [](auto a) { return std::abs(a); });
  if (s.is("copysign"))
    return on_type<2>(Floats(), type, [](auto sign, auto a) { return std::copysign(a, sign); });
  if (s.is("min")) return extreme<false>(s, type);
  if (s.is("max")) return extreme<true>(s, type);
  return {};
}

Operation rounded_operation(const Statement& s, Type type) {
  if (s.is("add")) return on_floats<2>(type, std::plus());
  if (s.is("sub")) return on_floats<2>(type, std::minus());
  if (s.is("mul")) return on_floats<2>(type, std::multiplies());
  if (s.is("div")) return on_floats<2>(type, std::divides());
  if (s.is("rcp")) return on_floats<1>(type, [](auto a) { return 1 / a; });
  if (s.is("sqrt")) return on_floats<1>(type, [](auto a) { return std::sqrt(a); });
  if (s.is("fma") || s.is("mad"))
    return on_floats<3>(type, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  return {};
}

const Instruction* set_rounding(const Instruction& at, Thread&) {
  std::fesetround(int(at.offset));
  return &at + 1;
}

/// Emits `operation` under the rounding that `statement` names.
void emit_rounded(Statement& statement, Builder& builder, Operation operation) {
  const auto position = statement.take_any({"rn", "rz", "rm", "rp"});
  if (!position) {
    statement.check_all_taken();
    refuse("ptxas may fuse or approximate what names no rounding, so add .rn to", statement.name());
  }
  const int mode = std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[*position];
  if (mode != FE_TONEAREST) builder.emit(set_rounding).offset = mode;
  emit_operation(statement, builder, operation);
  if (mode != FE_TONEAREST) builder.emit(set_rounding).offset = FE_TONEAREST;
}

/// Truncates, and saturates where C++ leaves the result undefined.
template <class To> struct ToInteger {
  template <class From> To operator()(From x) const {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x))
      return sizeof(From) == 8 || sizeof(To) == 8 ? To(Word(1) << (8 * sizeof(To) - 1)) : 0;
    if (x <= From(Limits::min())) return Limits::min();
    return x >= From(Limits::max()) ? Limits::max() : To(x);
  }
};

/// The rounding to an integral value that `statement` names, if it names one.
Operation to_integral(Statement& s, Type type) {
  if (s.take("rni")) return on_floats<1>(type, [](auto a) { return std::nearbyint(a); });
  if (s.take("rzi")) return on_floats<1>(type, [](auto a) { return std::trunc(a); });
  if (s.take("rmi")) return on_floats<1>(type, [](auto a) { return std::floor(a); });
  if (s.take("rpi")) return on_floats<1>(type, [](auto a) { return std::ceil(a); });
  return {};
}

void decode_to_integer(Statement& statement, Builder& builder, Type to, Type from) {
  const Handler truncate = for_type(AllIntegers(), to, [from]<class To>(To) {
    return on_type<1>(Floats(), from, ToInteger<To>()).handler;
  });
  if (statement.take("rzi")) return emit_operation(statement, builder, {truncate, 1});
  if (!truncate) statement.unsupported();
  emit_operation(statement, builder, to_integral(statement, from));
  const Slot result = builder.destination(statement.operands()[0]);
  builder.emit(truncate, {result, result});
}

void decode_conversion(Statement& statement, Builder& builder, Type to, Type from) {
  if (to.kind != Type::floating) return decode_to_integer(statement, builder, to, from);
  if (to == from) return emit_operation(statement, builder, to_integral(statement, from));
  if (from == Type::of<float>())
    return emit_operation(statement, builder, {on<float, 1>([](double a) { return a; }), 1});
  const Handler handler = for_type(Floats(), to, [from]<class To>(To) {
    const auto cast = [](auto a) { return canonical(To(a)); };
    if (from.kind == Type::floating) return on<double, 1>(cast);
    return on_type<1>(AllIntegers(), from, cast).handler;
  });
  emit_rounded(statement, builder, {handler, 1});
}

enum Relation : unsigned { less = 1, equal = 2, greater = 4, unordered = 8 };

template <class T> struct IsRelated {
  bool operator()(T a, T b, unsigned relations) const {
    return relations & (a < b ? less : a == b ? equal : a > b ? greater : unordered);
  }
};

void decode_comparison(Statement& statement, Builder& builder, Type type) {
  // In the order of the sets of relations that they accept.
  const unsigned relations =
      1 + statement.take_one({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                              "gtu", "neu", "geu"});
  const Handler handler =
      for_type(Floats(), type, []<class T>(T) { return compute<IsRelated<T>, T, T, unsigned>; });
  emit_operation(statement, builder, {handler, 2}, builder.literal(relations));
}

} // namespace

bool decode_floating(Statement& statement, Builder& builder) {
  if (!statement.has_floating_type()) return false;
  const Type type = statement.take_type();
  if (statement.is("cvt"))
    decode_conversion(statement, builder, type, statement.take_type());
  else if (statement.is("setp"))
    decode_comparison(statement, builder, type);
  else if (const Operation rounded = rounded_operation(statement, type); rounded.handler)
    emit_rounded(statement, builder, rounded);
  else
    emit_operation(statement, builder, exact_operation(statement, type));
  return true;
}

} // namespace hpcweave::simulator
