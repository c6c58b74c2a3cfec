#include <hpcweave/error.hpp>

namespace hpcweave {

Error::~Error() = default;

} // namespace hpcweave
