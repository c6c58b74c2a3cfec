#include "npy_header.hpp"

#include "numbers.hpp"

#include <charconv>

namespace hpcweave::input {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// In the order of Format::Kind.
constexpr std::string_view kind_letters = "iuf";

/// Reads the Python dictionary in a header.
class Dictionary {
public:
  Dictionary(std::string_view text, const std::string& path) : text_(text), path_(path) {}

  /// The text from the start of that key's value.
  std::string_view value(const std::string& key) const {
    const std::size_t at = std::min(text_.find("'" + key + "'"), text_.find('"' + key + '"'));
    const std::size_t start =
        at == text_.npos ? at : text_.find_first_not_of(": \t", at + key.size() + 2);
    if (start == text_.npos) fail("it has no '" + key + "'");
    return text_.substr(start);
  }

  bool flag(const std::string& key) const {
    if (!value(key).starts_with("True") && !value(key).starts_with("False"))
      fail("its '" + key + "' is neither True nor False");
    return value(key).starts_with("True");
  }

  Shape shape() const {
    std::string_view rest = value("shape");
    if (!rest.starts_with('(')) fail("its shape is no tuple");
    rest.remove_prefix(1);
    for (Shape shape;;) {
      // Python 2 wrote an L after each extent.
      rest.remove_prefix(std::min(rest.find_first_not_of(", L"), rest.size()));
      if (rest.starts_with(')')) return shape;
      const auto [end, error] = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
      if (error != std::errc() || shape.back() < 0) fail("its shape is no tuple of extents");
      rest = {end, rest.end()};
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(path_, ": the header of this NumPy file is damaged: ", cause);
  }

private:
  std::string_view text_;
  const std::string& path_;
};

/// `value` starts like `'<f8'`.
void read_type(std::string_view value, NpyHeader& header, const std::string& path) {
  if (value.starts_with('['))
    throw Error(path, ": the array has named fields; save each of them as an array of its own");
  std::string type(value.substr(1, std::min<std::size_t>(value.find(value[0], 1) - 1, 20)));
  std::ranges::replace_if(type, [](char c) { return c < ' ' || c > '~'; }, '?');
  const std::string code = type == "|b1" ? "|u1" : type;
  const std::size_t kind = code.size() == 3 ? kind_letters.find(code[1]) : code.npos;
  if (kind != code.npos) header.number = {Format::Kind(kind), std::size_t(code[2] - '0')};
  if (kind == code.npos || !is_supported(header.number) || !std::strchr("<>|=", code[0]))
    throw Error(path, ": the array has the type '", type, "', but only integers, booleans, ",
                "float32 and float64 can be read; change it with astype");
  if (code[0] == '<') header.byte_order = std::endian::little;
  if (code[0] == '>') header.byte_order = std::endian::big;
}

} // namespace

NpyHeader parse_npy_header(std::string_view start, const std::string& path) {
  if (start.starts_with("PK"))
    throw Error(path, ": this is an archive, as numpy.savez writes; unzip it, or use numpy.save");
  if (start.starts_with("\x1f\x8b"))
    throw Error(path, ": parts of a gzip file cannot be read by themselves; unpack it first");
  if (!start.starts_with(magic) || start.size() < magic.size() + 6)
    throw Error(path, ": this is no NumPy file, since it does not start as numpy.save does");
  const int version = std::uint8_t(start[magic.size()]);
  if (version < 1 || version > 3)
    throw Error(path, ": version ", version, " of NumPy's format is not supported");

  const std::size_t length_start = magic.size() + 2,
                    text_start = length_start + (version > 1 ? 4 : 2);
  std::size_t length = 0;
  for (std::size_t i = text_start; i-- > length_start;)
    length = length << 8 | std::uint8_t(start[i]);
  const Dictionary dictionary(start.substr(text_start, length), path);
  if (text_start + length > start.size()) dictionary.fail("it is cut short, or over 64 KiB long");

  NpyHeader header;
  read_type(dictionary.value("descr"), header, path);
  header.is_fortran_order = dictionary.flag("fortran_order");
  header.shape = dictionary.shape();
  header.size = text_start + length;
  return header;
}

std::string npy_header(const Format& number, bool is_boolean, const Shape& shape) {
  constexpr std::size_t alignment = 64, text_start = magic.size() + 4;
  const char order = number.number_size == 1                   ? '|'
                     : std::endian::native == std::endian::big ? '>'
                                                               : '<';
  std::string text = std::string("{'descr': '") + order +
                     (is_boolean ? 'b' : kind_letters[int(number.kind)]) +
                     std::to_string(number.number_size) +
                     "', 'fortran_order': False, 'shape': " + text_of(shape) + ", }";
  text.append(alignment - 1 - (text_start + text.size()) % alignment, ' ').push_back('\n');
  return std::string(magic) + std::string{1, 0, char(text.size() % 256), char(text.size() / 256)} +
         text;
}

std::string text_of(const Shape& shape) {
  std::string text;
  for (const Index extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

} // namespace hpcweave::input
