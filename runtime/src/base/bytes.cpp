#include <hpcweave/dsl/bytes.hpp>

namespace hpcweave {

void ByteWriter::raw(ByteView part) { bytes_.insert(bytes_.end(), part.begin(), part.end()); }

ByteView ByteReader::raw(std::size_t size) {
  if (size > rest_.size())
    throw Error("a record needs ", size, " more bytes, but only ", rest_.size(), " are left");
  const ByteView part = rest_.first(size);
  rest_ = rest_.subspan(size);
  return part;
}

} // namespace hpcweave
