// Links the programs while tool/weaver has no code: serial builds work, and weaving fails.
#include "failure.hpp"
#include "weaver/weave.hpp"

namespace hpcweave::weaver {
WeaveResult weave(const WeaveRequest&) { throw driver::Failure("the weaver is not built"); }
std::optional<DeclaredFlags> read_declared_flags(const std::string&) {
  throw driver::Failure("the weaver is not built");
}
} // namespace hpcweave::weaver
