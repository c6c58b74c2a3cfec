#include "msh_scanner.hpp"

#include <hpcweave/usgrid/rows.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace hpcweave::usgrid::detail {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_line_break(char c) { return c == '\n' || c == '\r'; }
bool is_space(char c) { return is_blank(c) || is_line_break(c); }
bool is_not_space(char c) { return !is_space(c); }

} // namespace

MshScanner::MshScanner(std::string_view contents, std::string name)
    : contents_(contents), name_(std::move(name)) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (contents_.starts_with(byte_order_mark)) next_ = byte_order_mark.size();
}

std::string_view MshScanner::open_section() {
  skip(is_space);
  item_ = next_;
  if (next_ == contents_.size()) return {};
  const std::string_view heading = word("a section");
  if (heading.size() < 2 || heading[0] != '$' || heading.starts_with("$End"))
    fail("expected a section such as $MeshFormat or $Nodes, found '", excerpt(heading), "'");
  return section_ = heading.substr(1);
}

void MshScanner::skip_to_section() {
  for (skip(is_space); next_ < contents_.size() && contents_[next_] != '$'; skip(is_space))
    skip([](char c) { return !is_line_break(c); });
}

void MshScanner::close_section() {
  in_bytes_ = false;
  skip(is_space);
  const std::string end = end_of_section();
  const std::string_view found = word(end.c_str());
  // Gmsh does not mind a misspelt end, and files in use have them.
  if (found != end && !(found.starts_with("$End") && next_ < contents_.size()))
    fail("expected ", end, ", found '", excerpt(found), "'; is a count above too small?");
  section_ = {};
}

void MshScanner::skip_section() {
  const std::string end = end_of_section();
  do {
    next_ = contents_.find(end, next_);
    if (next_ == std::string_view::npos) fail("the file ends before ", excerpt(end));
    next_ += end.size();
  } while (next_ < contents_.size() && !is_space(contents_[next_]));
  section_ = {};
}

void MshScanner::declare_binary(int size_bytes) {
  size_bytes_ = size_bytes;
  swaps_bytes_ = false;
  begin_data();
  const std::int32_t one = integer("the mark of the byte order");
  swaps_bytes_ = one == 0x01000000;
  if (one != 1 && !swaps_bytes_) fail("the file claims to be binary but has no mark of byte order");
}

void MshScanner::begin_data() {
  if (!is_binary()) return end_record();
  // Exactly one line break, for the bytes after it may look like more.
  skip(is_blank);
  if (contents_.substr(next_).starts_with('\r')) ++next_;
  if (!contents_.substr(next_).starts_with('\n')) fail("expected a line break, then binary data");
  ++next_;
  in_bytes_ = true;
}

void MshScanner::end_record() {
  if (in_bytes_) return;
  skip(is_blank);
  if (next_ < contents_.size() && !is_line_break(contents_[next_]))
    fail("expected the end of the line, found '", excerpt(word("more")), "'");
  skip(is_space);
}

void MshScanner::allow_line_break() {
  if (!in_bytes_) skip(is_space);
}

std::int32_t MshScanner::integer(const char* what) {
  return in_bytes_ ? load<std::int32_t>(what) : parse<std::int32_t>(what);
}

std::int64_t MshScanner::signed_size(const char* what) {
  if (!in_bytes_) return parse<std::int64_t>(what);
  return size_bytes_ == 4 ? load<std::uint32_t>(what) : load<std::int64_t>(what);
}

std::int64_t MshScanner::size(const char* what) {
  const std::int64_t value = signed_size(what);
  if (value < 0) fail("expected ", what, ", found ", value);
  return value;
}

double MshScanner::real(const char* what) {
  return in_bytes_ ? load<double>(what) : parse<double>(what);
}

std::string_view MshScanner::word(const char* what) {
  skip(is_blank);
  item_ = next_;
  skip(is_not_space);
  if (item_ == next_)
    fail("expected ", what, ", but the ", next_ == contents_.size() ? "file" : "line", " ends");
  return contents_.substr(item_, next_ - item_);
}

std::string_view MshScanner::text(const char* what) {
  const bool is_quoted = word(what).starts_with('"');
  std::string_view line = contents_.substr(item_, contents_.find_first_of("\r\n", item_) - item_);
  next_ = item_ + line.size();
  while (is_blank(line.back())) line.remove_suffix(1);
  if (!is_quoted) return line;
  const std::size_t end = line.find('"', 1);
  if (end == std::string_view::npos) fail("expected ", what, " in double quotes");
  return line.substr(1, end - 1);
}

bool MshScanner::is_next(std::string_view start) {
  skip(is_blank);
  return contents_.substr(next_).starts_with(start);
}

std::int32_t MshScanner::plausible(std::int64_t count, int numbers, const char* what) const {
  // A number takes at least a digit and a space, or four bytes.
  const std::size_t left = contents_.size() - next_;
  if (count > std::int64_t(left / numbers / (in_bytes_ ? 4 : 2)))
    fail(count, " ", what, " cannot fit in the ", left,
         " bytes that are left; the count is wrong or the file is cut short");
  if (count < 0 || count >= max_id)
    fail("the number of ", what, " is ", count, "; it must be from 0 to ", max_id - 1);
  return std::int32_t(count);
}

std::string MshScanner::excerpt(std::string_view text) {
  std::string start(text.substr(0, 40));
  std::ranges::replace_if(start, [](char c) { return c < ' ' || c > '~'; }, '?');
  return start;
}

template <class Number> Number MshScanner::parse(const char* what) {
  const std::string_view text = word(what);
  const char* const end = text.data() + text.size();
  Number value{};
  const auto result = std::from_chars(text.data() + text.starts_with('+'), end, value);
  if (result.ec != std::errc() || result.ptr != end)
    fail("expected ", what, ", found '", excerpt(text), "'",
         result.ec == std::errc::result_out_of_range ? ", which is out of range" : "");
  return value;
}

template <class Number> Number MshScanner::load(const char* what) {
  std::array<char, sizeof(Number)> bytes{};
  item_ = next_;
  if (contents_.copy(bytes.data(), bytes.size(), next_) != bytes.size())
    fail("expected ", what, ", but the file ends");
  next_ += bytes.size();
  if (swaps_bytes_) std::ranges::reverse(bytes);
  return std::bit_cast<Number>(bytes);
}

// Version 1 has its sections in capitals.
std::string MshScanner::end_of_section() const {
  const bool is_old = section_ == "NOD" || section_ == "NOE" || section_ == "ELM";
  return (is_old ? "$END" : "$End") + std::string(section_);
}

void MshScanner::skip(bool (*matches)(char)) {
  while (next_ < contents_.size() && matches(contents_[next_])) ++next_;
}

std::string MshScanner::place() const {
  const std::string section = section_.empty() ? "" : ": in $" + excerpt(section_);
  if (is_binary()) return name_ + ": byte " + std::to_string(item_) + section;
  const auto line = 1 + std::ranges::count(contents_.substr(0, item_), '\n');
  return name_ + ":" + std::to_string(line) + section;
}

} // namespace hpcweave::usgrid::detail
