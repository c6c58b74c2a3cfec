// Calls of the kinds that formatting and testing libraries make.
#include <cstdio>
#include <stdexcept>
#include <string>

// The callee is found through an operand that is then converted to another namespace's class.
namespace lib {
struct Box {};
namespace detail {
struct Where {
  Where(Box) {}
};
} // namespace detail
int sweep(const detail::Where&) { return 1; }
} // namespace lib

// A conversion to a class that the template cannot name.
template <class T> struct Handle {
  const T* object;
  operator const T&() const { return *object; }
};
template <class T> const T& unwrap(Handle<T> handle) { return handle; }

// An operand that is converted by reference, to a class that is declared later.
template <class L, class R> bool compare(L& left, R& right) { return same(left, right); }
struct Slot {
  int* address;
  Slot(int& variable) : address(&variable) {}
};
bool same(const Slot& a, Slot b) { return a.address == b.address; }

// g++ and Clang choose different overloads for a bit-field, and so instantiate different classes.
std::string show(int number) { return std::to_string(number); }
std::string show(const std::string& text) { return text; }
template <class T> struct Operand {
  T value;
  std::string text() { return show(value); }
};
template <class T> Operand<const T&&> capture(const T&& value) {
  return {static_cast<const T&&>(value)};
}
template <class T> Operand<const T&> capture(const T& value) { return {value}; }

// Neither this function's end nor the constant's sign may get a warning.
[[noreturn]] void fail(const std::logic_error& error) { throw error; }
std::string repeat(unsigned count, std::string text) {
  if (count == 1) return text;
  fail(std::logic_error("count"));
}

// The compiler must get its own definitions, also inside a macro that holds a join point.
int stand_in(int) { return 0; }
int argument() { return 20; }
#ifdef __HPCWEAVE__
#define CHECKED __attribute__((suppress("reason")))
#define TWICE(x) (stand_in(x))
#else
#define CHECKED
#define TWICE(x) (2 * (x))
#endif
#define DEFINE(name) CHECKED int name() { return TWICE(argument()) + 2; }
DEFINE(answer)

// Inside the body, the result type's name is that of the function.
enum class align { left, right };
struct Style {
  auto align() const -> align { return ::align::right; }
};

// Instantiations that differ only in the sign of a 128-bit integer.
template <class T> struct Format {
  Format(const char*) {}
};
template <class T> int width(Format<T>) { return sizeof(T); }
template <class T> int width_of() { return width<T>("{}"); }
int widths() { return width_of<__int128>() + width_of<unsigned __int128>(); }

// The result points into the temporary of a default argument, which must last as long as it did.
const char* title(const std::string& text = std::string("too long to lie inside its string")) {
  return text.c_str();
}
const int& limit(const int& most = 4) { return most; }

int main() {
  std::printf("%s %d\n", title(), limit());
  std::printf("%d\n", widths());
  std::printf("%d\n", int(Style().align()));
  std::printf("%d\n", sweep(lib::Box()));
  const struct Local { int number; } local{2};
  std::printf("%d\n", unwrap(Handle<Local>{&local}).number);
  int variable = 0;
  Slot slot(variable);
  std::printf("%d\n", compare(slot, variable));
  struct { int bits : 4; } field{3};
  const std::string text = "text";
  std::printf("%s\n", capture(field.bits).text().c_str());
  std::printf("%s\n", capture(variable).text().c_str());
  std::printf("%s\n", capture(text).text().c_str());
  std::printf("%s\n", repeat(1, text).c_str());
  std::printf("%d\n", answer());
}
