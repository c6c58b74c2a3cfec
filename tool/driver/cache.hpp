/// Files that are slow to make and that no build depends on, kept between builds.
#pragma once

#include "words.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace hpcweave::driver {

/// Writes `output`, and gives the files that it was made from. It need not succeed.
using Maker = llvm::function_ref<Words(const std::string& output)>;

/// The file that `make` gives, which depends only on `recipe` and on the files that it was made
/// from. Making it does not pay for one use, so the first request for a recipe gets none. Nor does
/// one while another process is making it, or if there is no cache that can be written.
std::optional<std::string> cached_file(const Words& recipe, Maker make);

} // namespace hpcweave::driver
