#include <hpcweave/detail/input_file.hpp>
#include <hpcweave/error.hpp>

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace hpcweave::detail {
namespace {

constexpr std::size_t piece_size = 1 << 16;

class Unpacker final : public std::streambuf {
public:
  explicit Unpacker(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rbe")) {
    if (file_ == nullptr) fail(std::strerror(errno));
  }
  Unpacker(const Unpacker&) = delete;
  ~Unpacker() override { gzclose(file_); }

private:
  int_type underflow() override {
    const int count = gzread(file_, piece_.data(), piece_.size());
    int status = Z_OK;
    gzerror(file_, &status);
    if (status == Z_ERRNO) fail(std::strerror(errno));
    if (count <= 0 && status != Z_OK) fail("the gzip file is damaged or truncated");
    setg(piece_.data(), piece_.data(), piece_.data() + count);
    return count > 0 ? traits_type::to_int_type(piece_[0]) : traits_type::eof();
  }

  [[noreturn]] void fail(const char* cause) const { throw Error(path_, ": ", cause); }

  std::string path_;
  gzFile file_;
  std::array<char, piece_size> piece_{};
};

} // namespace

InputFile::InputFile(const std::string& path)
    : std::istream(nullptr), buffer_(std::make_unique<Unpacker>(path)) {
  rdbuf(buffer_.get());
  exceptions(badbit);
}

std::string InputFile::rest() {
  std::string text;
  for (std::array<char, piece_size> piece{}; read(piece.data(), piece.size()), gcount() > 0;)
    text.append(piece.data(), gcount());
  return text;
}

} // namespace hpcweave::detail
