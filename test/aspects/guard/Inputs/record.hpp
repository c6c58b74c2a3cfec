#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

struct HandOver {
  std::uint64_t digest;
  std::string_view file;
  unsigned line;

  bool operator==(const HandOver&) const = default;
};

inline std::vector<HandOver> handed_over;
