"""Usage: generate.py SEED COUNT

Prints COUNT random C++ functions of three words, made of the operations in operations.hpp, and
`evaluate`, which calls them all. Every form is used for every type before any is used again.
"""

import itertools
import random
import sys

NARROW = ["signed char", "unsigned char", "short", "unsigned short"]
INTEGERS = [*NARROW, "int", "unsigned", "long", "unsigned long"]
FLOATS = ["float", "double"]
TYPES = INTEGERS + FLOATS

# {a}, {b} and {c} are values of the type T, {n} is any integer, and {k} a small constant.
COMPARISONS = [f"{{a}} {op} {{b}}" for op in ("<", "<=", ">", ">=", "==", "!=")]
ANY_FORMS = [
    *(f"{{a}} {op} {{b}}" for op in "+-*"),
    *COMPARISONS,
    *(f"!({comparison}) ? {{c}} : {{a}}" for comparison in COMPARISONS),
    "-{a}",
    "{a} * {b} + {c}",
    "({a} < {b}) != ({b} < {c})",
]
WIDE_FORMS = [
    *(f"{{a}} {op} {{b}}" for op in "&|^"),
    "~{a}",
    "shift_left({a}, {n})",
    "shift_right({a}, {n})",
    "{a} < 0 ? -{a} : {a}",
]
INTEGER_FORMS = [
    "divide({a}, {b})",
    "modulo({a}, {b})",
    "{a} / {k}",
    "{a} % {k}",
    "({a} >> {k}) & 31",
    "T({a} << 3) >> {k}",
    "({a} >> (8 * sizeof({a}) - {k})) & 255",
    "(__int128({a}) * {b}) >> 64",
    "(long({a}) * long({b})) >> {k}",
    "__builtin_elementwise_add_sat({a}, {b})",
    "__builtin_popcountl({a}) + __builtin_popcount({b})",
    "__builtin_clzl({a} | 1) + __builtin_ctz({b} | 256) + __builtin_clz({c} | 1)",
]
WORD_FORMS = [
    "__builtin_bswap64({a}) + __builtin_bswap32({b}) + __builtin_bswap16({c})",
    "__builtin_bitreverse64({a}) + __builtin_bitreverse32({b})",
    "__builtin_rotateleft64({a}, {n}) + __builtin_rotateright64({b}, {k})",
    "__builtin_rotateleft32({a}, {n}) + __builtin_rotateright32({b}, {n})",
    "through_call(double({a}), {b}, {c})",
    "through_pointer({a})",
    "through_vectors({a}, {b})",
    "from_tables({a})",
]
FLOAT_FORMS = [
    *(
        f"__builtin_elementwise_{name}({{a}})"
        for name in ("sqrt", "abs", "floor", "ceil", "trunc", "rint", "round")
    ),
    *(f"{name}({{a}}, {{b}})" for name in ("least", "greatest", "with_sign")),
    *(f"convert<long>(__builtin_elementwise_{name}({{a}}))" for name in ("floor", "rint")),
    "__builtin_elementwise_fma({a}, {b}, {c})",
    "__builtin_isunordered({a}, {b}) + 2 * __builtin_islessgreater({b}, {c})",
    "{a} / {b}",
    "1 / {a}",
    "{a} * T(0.1)",
]
DECK = [
    *((t, form) for t in [*TYPES, "__int128"] for form in ANY_FORMS),
    *((t, form) for t in [*INTEGERS, "__int128"] for form in WIDE_FORMS),
    *((t, form) for t in INTEGERS for form in INTEGER_FORMS),
    *(("unsigned long", form) for form in WORD_FORMS),
    *((t, form) for t in FLOATS for form in FLOAT_FORMS),
    *((t, f"convert<{to}>({{a}})") for t in TYPES for to in TYPES),
]
STATEMENTS = 20


def statement(rng, number, t, form):
    """Declares v{number}, from the arguments and earlier variables, and adds it to the hash."""
    arguments = itertools.cycle(rng.sample("xyz", 3))

    def value(of):
        if of == "__int128":
            return f"(__int128({value('long')}) << 64 | {value('unsigned long')})"
        if number > 0 and rng.random() < 0.1:
            return f"from_bits<{of}>(v{rng.randrange(number)})"
        argument = next(arguments)
        if of == "float" and rng.random() < 0.5:
            return f"float(from_bits<double>({argument}))"
        return f"from_bits<{of}>({argument})"

    expression = form.replace("T(", f"static_cast<{t}>(").format(
        a=value(t), b=value(t), c=value(t), n=value("unsigned"), k=rng.randrange(3, 8)
    )
    control = rng.choice(["", "", "if (hash & 4) ", "for (Word i = y % 3; i-- > 0;) "])
    return f"  const Word v{number} = bits({expression});\n  {control}hash = hash * 31 + v{number};"


def main():
    rng, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    deck = []
    for function in range(count):
        print(f"[[gnu::noinline]] inline Word f{function}(Word x, Word y, Word z) {{")
        print("  Word hash = 0;")
        for number in range(STATEMENTS):
            deck = deck or rng.sample(DECK, len(DECK))
            print(statement(rng, number, *deck.pop()))
        print("  return hash;\n}")
    print(f"constexpr int function_count = {count};")
    print("inline void evaluate(const Word* in, Word* out) {")
    for function in range(count):
        print(f"  out[{function}] = f{function}(in[0], in[1], in[2]);")
    print("}")


main()
