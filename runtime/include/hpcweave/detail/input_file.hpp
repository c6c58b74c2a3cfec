/// A file that is read from start to end, and unpacked on the way if it is gzip. It may be a pipe.
#pragma once

#include <istream>
#include <memory>
#include <string>

namespace hpcweave::detail {

/// Opening and reading throw an Error that names the path and the cause.
class InputFile : public std::istream {
public:
  explicit InputFile(const std::string& path);

  /// All that has not been read yet.
  std::string rest();

private:
  std::unique_ptr<std::streambuf> buffer_;
};

} // namespace hpcweave::detail
