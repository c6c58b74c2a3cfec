/// The XDMF files of a series: its index, and for `meshio.read`, which takes one mesh at one time,
/// a small file for each mesh of each frame.
#pragma once

#include "contents.hpp"
#include "frame_times.hpp"

#include <map>

namespace hpcweave::output {

/// The text of each whole frame that the index at `path` lists, by number.
std::map<Index, std::string> listed_frames(const std::string& path);

/// Well-formed between calls. Adding a frame takes time for that frame alone, but for the first
/// that is of another kind than those before it.
class XdmfIndex {
public:
  explicit XdmfIndex(const std::string& stem) : path_(stem + ".xdmf"), folder_(stem + ".meshio") {}

  const std::string& path() const { return path_; }
  /// Whether this object has taken over the file.
  bool is_started() const { return end_ != 0; }
  /// Takes over the file, keeping the frames that it lists before frame `number`.
  void start_at(Index number);
  void append(Index number, double time, const std::deque<PieceContents>& pieces);

private:
  void rewrite(const std::map<Index, std::string>& frames);
  void fit_in(std::string& frame);
  void write_meshes(Index number, const std::deque<PieceContents>& pieces) const;
  void remove_meshes_from(Index number) const;
  void append_text(const std::string& frame);

  std::string path_, folder_;
  std::size_t end_ = 0;         ///< of the last frame
  std::set<std::string> kinds_; ///< of the frames
  FrameTimes times_;
};

} // namespace hpcweave::output
