#include "names.hpp"

#include <hpcweave/error.hpp>

#include <iconv.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

namespace hpcweave::output {
namespace {

bool is_utf8(std::string text) {
  std::string wide(4 * text.size(), '\0');
  char *in = text.data(), *out = wide.data();
  std::size_t in_left = text.size(), out_left = wide.size();
  iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

} // namespace

void check_name(const std::string& name) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (name.empty() || std::ranges::any_of(name, is_control) || !is_utf8(name))
    throw Error("cannot use '", name,
                "' as a name in output: it must be UTF-8 text, not empty and ",
                "without control characters");
}

std::string hdf5_name(const std::string& name) {
  std::string result;
  for (const unsigned char c : name) {
    if (c <= ' ' || std::strchr("/.:%|&<>\"'", c))
      result += {'%', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16]};
    else
      result += char(c);
  }
  return result;
}

std::string frame_stem(Index number) {
  const std::string digits = std::to_string(number);
  return std::string(6 - std::min<std::size_t>(6, digits.size()), '0') + digits;
}

std::string series_stem(std::string path) {
  if (path.ends_with(".xdmf")) path.resize(path.size() - std::strlen(".xdmf"));
  const std::string name = std::filesystem::path(path).filename();
  if (name.empty() || name.front() == ' ' || name.find_first_of(":|") != std::string::npos)
    throw Error("cannot name a series '", path, "': XDMF needs a file name that has no ':' or '|' ",
                "and does not start with a space");
  check_name(name);
  return path;
}

void remove_frames(const std::string& folder, Index first, bool (*is_ours)(std::string_view)) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    const Index number = std::atoll(name.c_str());
    const std::string stem = frame_stem(number);
    if (number >= first && name.starts_with(stem) && is_ours(name.substr(stem.size())))
      unlink(entry.path().c_str());
  }
}

} // namespace hpcweave::output
