/// The XDMF index of a series.
#pragma once

#include "contents.hpp"

namespace hpcweave::output {

/// Throws unless XML can hold `name`: UTF-8 without control characters, and not empty.
void check_name(const std::string& name);

/// Well-formed between calls. Adding a frame takes time for that frame alone.
class XdmfIndex {
public:
  explicit XdmfIndex(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  /// Whether this object has taken over the file.
  bool is_started() const { return end_ != 0; }
  /// Takes over the file, keeping the frames that it lists before frame `number`.
  void start_at(Index number);
  void append(Index number, double time, const std::deque<PieceContents>& pieces);

private:
  std::string path_;
  std::size_t end_ = 0; ///< of the last frame
};

} // namespace hpcweave::output
