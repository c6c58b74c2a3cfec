// Advice differs between instantiations whose template arguments have the same names, or none.
#include <cstdio>

struct Sum {
  int value;
  int operator+(Sum other) const { return value + other.value; }
};
template <class Make> int twice(Make make) { return make() + make(); }

template <class T> int kind() { return sizeof(T) > sizeof(char); }
template <class F> int kind_of(F f) { return kind<decltype(f())>(); }

namespace old::detail { struct Impl { int get() const { return 1; } }; }
namespace now::detail { struct Impl { int get() const { return 2; } }; }
template <class T> int get(T it) { return it.get(); }

int first() { return 1; }
int second() { return 2; }
template <int (*function)()> int through() { return function(); }

template <class T> struct Box { static int make() { return 1; } };
template <class T> struct Bag { static int make() { return 2; } };
template <template <class> class Holder> int made() { return Holder<int>::make(); }

struct View { int size; };
int measure(View view) { return view.size; }
template <class Text> int size_of(Text text) {
  if constexpr (Text::is_known) return 0;
  else return measure(text);
}
#define TEXT(known)                                                                                \
  [] {                                                                                             \
    struct Text {                                                                                  \
      enum { is_known = known };                                                                   \
      operator View() const { return {4}; }                                                        \
    };                                                                                             \
    return Text();                                                                                 \
  }()
template <class Text> int converted(Text text) { return measure(text); }
int derived() {
  struct Text : View {};
  return converted(Text{{5}});
}

int main() {
  std::printf("%d\n", twice([] { return 1; }));
  std::printf("%d\n", twice([] { return Sum{2}; }));
  std::printf("%d\n", kind_of([] { return 'a'; }));
  std::printf("%d\n", kind_of([] { return 1L; }));
  std::printf("%d\n", get(old::detail::Impl()));
  std::printf("%d\n", get(now::detail::Impl()));
  std::printf("%d\n", through<first>());
  std::printf("%d\n", through<&second>());
  std::printf("%d\n", made<Box>());
  std::printf("%d\n", made<Bag>());
  std::printf("%d\n", size_of(TEXT(true)));
  std::printf("%d\n", size_of(TEXT(false)));
  std::printf("%d\n", converted(TEXT(false)));
  std::printf("%d\n", derived());
}
