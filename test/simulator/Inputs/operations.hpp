/// The operations that generated functions are made of. None has undefined behaviour, and none
/// shows the bits of a NaN, in which processors differ.
#pragma once

using Word = unsigned long long;

template <class T> constexpr bool is_floating = T(0.5) != 0 && T(2) != T(1);
template <class T> constexpr bool is_signed = T(-1) < 0;
template <class T> constexpr int width = 8 * sizeof(T);

template <class T> T from_bits(Word bits) {
  T value = 0;
  __builtin_memcpy(&value, &bits, sizeof value < sizeof bits ? sizeof value : sizeof bits);
  return value;
}

template <class T> bool is_nan(T value) { return is_floating<T> && __builtin_isnan(double(value)); }

template <class T> Word bits(T value) {
  Word words[2] = {};
  if (!is_nan(value)) __builtin_memcpy(words, &value, sizeof value);
  return words[0] + 3 * words[1];
}

template <class T> bool can_divide(T b) { return b != 0 && b != T(-1); }
template <class T> T divide(T a, T b) { return can_divide(b) ? a / b : a; }
template <class T> T modulo(T a, T b) { return can_divide(b) ? a % b : a; }
template <class T> T shift_left(T a, unsigned n) { return a << n % width<T>; }
template <class T> T shift_right(T a, unsigned n) { return a >> n % width<T>; }

template <class To, class From> To convert(From x) {
  if constexpr (is_floating<From> && !is_floating<To>) {
    const From limit = From(Word(1) << (width<To> - 1)) * (is_signed<To> ? 1 : 2);
    if (!(x < limit && x > (is_signed<To> ? -limit : -1))) return 7;
  }
  return To(x);
}

// Adding zero hides which zero was chosen, which C leaves open.
template <class T> T least(T a, T b) { return __builtin_elementwise_min(a * 3, b * 3) + 0; }
template <class T> T greatest(T a, T b) { return __builtin_elementwise_max(a * 3, b * 3) + 0; }
template <class T> T with_sign(T a, T b) {
  return is_nan(b) ? a : __builtin_elementwise_copysign(a, b);
}

/// Passed and returned in parameter memory, with members of every size.
struct Record {
  double real;
  signed char tiny;
  unsigned short small;
  int table[3];
};

[[gnu::noinline]] inline Record mixed(Record record, unsigned char index, bool negate) {
  record.table[index % 3] += record.tiny * record.small;
  if (negate) record.real = -record.real;
  return record;
}

inline Word through_call(double real, int a, unsigned b) {
  const Record result =
      mixed({real, convert<signed char>(a), convert<unsigned short>(b), {a, 1, 2}}, b, a & 1);
  return bits(result.real) + result.table[0] + 5 * Word(result.table[1 + b % 2]) + result.tiny;
}

[[gnu::noinline]] inline unsigned recurse(unsigned n, unsigned depth) {
  return depth == 0 ? n : recurse(n * 3 + 1, depth - 1) ^ recurse(n >> 1, depth / 2) * 5;
}

[[gnu::noinline]] inline unsigned twice(unsigned n, unsigned m) { return 2 * n + m; }

inline unsigned through_pointer(unsigned n) {
  unsigned (*volatile const callee)(unsigned, unsigned) = n & 8 ? recurse : twice;
  return callee(n, n % 4);
}

/// Its pointer is not aligned, so PTX gives the initial value byte by byte.
struct [[gnu::packed]] Tagged {
  char tag;
  const char* text;
};

inline Word from_tables(unsigned n) {
  static constexpr double reals[] = {0.1, -2.5, 1e300, 0, 0};
  static constexpr struct {
    const char* text;
  } names[] = {{"north"}, {"south"}, {"east!"}};
  static constexpr Tagged tagged[] = {{1, "ab"}, {2, &"cdef"[2]}};
  return bits(reals[n % 5]) + names[n % 3].text[n % 5] + tagged[n % 2].tag * tagged[n % 2].text[1];
}

inline Word through_vectors(Word a, Word b) {
  using Bytes = unsigned char __attribute__((vector_size(4)));
  using Shorts = short __attribute__((vector_size(4)));
  using Floats = float __attribute__((vector_size(16)));
  const auto bytes =
      __builtin_bit_cast(Bytes, unsigned(a)) + __builtin_bit_cast(Bytes, unsigned(b));
  const auto shorts = __builtin_bit_cast(Shorts, bytes) ^ Shorts { 3, short(b) };
  Floats floats[3] = {};
  floats[a % 3] = Floats{float(a), float(b), 1, 2};
  const Floats chosen = floats[b % 3];
  return bytes[3] + shorts[0] * 7 + shorts[1] + bits(chosen[0] - chosen[1] * chosen[3] + chosen[2]);
}
