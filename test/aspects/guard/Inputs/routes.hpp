#pragma once

#include "record.hpp"

#include <hpcweave/detail/hand_over.hpp>

#include <algorithm>
#include <cstdio>
#include <source_location>
#include <string>

/// Runs `route` with 1, 1 and 2. Only the last may hand over something else, and the first
/// difference should be at the line of this call. What it prints must not depend on the layout.
template <class Route>
void check(const Route& route, std::source_location site = std::source_location::current()) {
  const auto run = [&](int value) {
    handed_over.clear();
    route(value);
    hpcweave::detail::receive(site);
    return handed_over;
  };
  hpcweave::detail::receive(site);
  const std::vector<HandOver> first = run(1), again = run(1), other = run(2);
  const auto differs = std::ranges::mismatch(first, other).in1;
  std::uint64_t all = 0;
  for (const HandOver& each : first) all = 31 * all + each.digest;
  std::printf("%016lx line %u: ", all, site.line());
  if (first != again)
    std::puts("FALSE ALARM");
  else if (differs == first.end())
    std::puts("MISSED");
  else if (differs->file == site.file_name() && differs->line - site.line() < 4)
    std::puts("noticed there");
  else
    std::printf("noticed at %s:%u\n",
                std::string(differs->file.substr(differs->file.rfind('/') + 1)).c_str(),
                differs->line);
}
