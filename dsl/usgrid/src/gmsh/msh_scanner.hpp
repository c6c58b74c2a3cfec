/// The lexical level of Gmsh's MSH files: sections, and numbers as text or as bytes. Every fault
/// becomes an Error that names the file, the line or byte, and the section.
#pragma once

#include <hpcweave/error.hpp>

#include <cstdint>
#include <string_view>

namespace hpcweave::usgrid::detail {

class MshScanner {
public:
  MshScanner(std::string_view contents, std::string name);

  /// Enters the next section and gives its name without the `$`, or nothing at the file's end.
  std::string_view open_section();
  /// Passes over any lines that come before the next section.
  void skip_to_section();
  void close_section();
  /// Leaves the open section, whatever it holds.
  void skip_section();

  /// Reads the word that tells a binary file's byte order. Sizes take `size_bytes` each.
  void declare_binary(int size_bytes);
  void declare_text() { size_bytes_ = 0; }
  bool is_binary() const { return size_bytes_ != 0; }
  /// Ends a line of text. In a binary file, numbers are bytes from here to the section's end.
  void begin_data();
  /// In text, demands that the line ends here.
  void end_record();
  /// In text, lets the next number stand on a later line.
  void allow_line_break();

  // Each reads one item of the current record; `what` names it in a message.
  std::int32_t integer(const char* what);
  std::int64_t size(const char* what);
  std::int64_t signed_size(const char* what);
  double real(const char* what);
  std::string_view word(const char* what);
  /// The rest of the line or, if that starts with a double quote, just what is quoted.
  std::string_view text(const char* what);

  /// In text, whether the next item starts so.
  bool is_next(std::string_view start);

  /// Refuses a `count` of records, of at least `numbers` each, that the rest could not hold.
  std::int32_t plausible(std::int64_t count, int numbers, const char* what) const;

  /// Throws, at the item that was read last.
  template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const {
    throw Error(place(), ": ", parts...);
  }

  /// The start of `text`, fit to print in a message.
  static std::string excerpt(std::string_view text);

private:
  template <class Number> Number parse(const char* what);
  template <class Number> Number load(const char* what);
  std::string end_of_section() const;
  void skip(bool (*matches)(char));
  std::string place() const;

  std::string_view contents_, section_;
  std::string name_;
  std::size_t next_ = 0, item_ = 0;
  int size_bytes_ = 0;
  bool swaps_bytes_ = false, in_bytes_ = false;
};

} // namespace hpcweave::usgrid::detail
