/// What a digest has met and could not read. The first is kept for `take_blind_spot`.
#pragma once

#include <hpcweave/weaving/layouts.hpp>

namespace hpcweave::weaving {

void give_up(BlindSpot spot);
/// `text` completes "this line reads ...", and then gives the way out. It must last.
void give_up(const char* text);
bool has_given_up();
/// Adds that the blind spot was met in this variable of a unit that is not woven.
void blame_plain_variable(const char* name);

/// The blind spots that are met while one lives do not count.
class KeptBlindSpot {
public:
  KeptBlindSpot();
  KeptBlindSpot(const KeptBlindSpot&) = delete;
  ~KeptBlindSpot();

private:
  const char* kept_;
};

} // namespace hpcweave::weaving
