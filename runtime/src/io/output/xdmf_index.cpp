#include "xdmf_index.hpp"

#include "names.hpp"
#include "xdmf.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <utility>

namespace hpcweave::output {
namespace {

constexpr std::string_view collection =
    "<Grid Name=\"series\" GridType=\"Collection\" CollectionType=\"Temporal\">\n";
constexpr std::string_view footer = "</Grid></Domain></Xdmf>\n";
constexpr std::string_view frame_mark = "<!-- frame ";

ByteView bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

void replace_file(const std::string& path, const std::string& text) {
  const detail::PendingFile file(path);
  file.fill(bytes_of(text));
  file.commit();
}

std::string marked(Index number, const std::string& frame) {
  return std::string(frame_mark) + std::to_string(number) + " -->\n" + frame;
}

} // namespace

std::map<Index, std::string> listed_frames(const std::string& path) {
  std::map<Index, std::string> frames;
  std::ifstream file(path);
  std::optional<Index> number;
  // A frame is known to be whole once the next mark, or the footer, follows it.
  for (std::string line, frame; std::getline(file, line);) {
    line += '\n';
    if (!line.starts_with(frame_mark) && line != footer) {
      frame += line;
      continue;
    }
    if (number) frames[*number] = frame;
    if (line == footer) break;
    number = std::atoll(&line[frame_mark.size()]);
    frame.clear();
  }
  return frames;
}

void XdmfIndex::start_at(Index number) {
  std::map<Index, std::string> frames;
  if (number > 0) frames = listed_frames(path_);
  frames.erase(frames.lower_bound(number), frames.end());
  rewrite(frames);
  for (const auto& [earlier, frame] : frames) times_.take(time_of(frame), time_of(frame));
  remove_meshes_from(number);
}

void XdmfIndex::rewrite(const std::map<Index, std::string>& frames) {
  std::string text = std::string(xdmf_start).append(collection);
  std::set<std::string> kinds;
  for (const auto& [number, frame] : frames) {
    text += marked(number, frame);
    kinds.insert(kind_of(frame));
  }
  replace_file(path_, text + std::string(footer));
  end_ = text.size();
  kinds_ = std::move(kinds);
}

/// Makes all frames collections, unless they and the next `frame` are of one kind.
void XdmfIndex::fit_in(std::string& frame) {
  if (kinds_.empty() || kinds_ == std::set{kind_of(frame)}) return;
  frame = as_collection(frame);
  if (kinds_ == std::set{kind_of(frame)}) return;
  std::map<Index, std::string> frames = listed_frames(path_);
  for (auto& [number, earlier] : frames) earlier = as_collection(earlier);
  rewrite(frames);
}

void XdmfIndex::append(Index number, double time, const std::deque<PieceContents>& pieces) {
  const double listed = times_.free_from(time);
  std::string frame = xdmf_of_frame(listed, pieces);
  fit_in(frame);
  try {
    write_meshes(number, pieces);
    append_text(marked(number, frame));
  } catch (const Error&) {
    remove_meshes_from(number);
    throw;
  }
  times_.take(time, listed);
  kinds_.insert(kind_of(frame));
}

void XdmfIndex::write_meshes(Index number, const std::deque<PieceContents>& pieces) const {
  for (const PieceContents& piece : pieces) {
    const auto* mesh = std::get_if<MeshData>(&piece.geometry);
    if (mesh == nullptr || mesh->topology == MeshData::lines) continue;
    if (mkdir(folder_.c_str(), 0777) != 0 && errno != EEXIST) detail::cannot_write(folder_);
    replace_file(folder_ + '/' + frame_stem(number) + '.' + hdf5_name(piece.name) + ".xdmf",
                 xdmf_of_piece(piece));
  }
}

void XdmfIndex::remove_meshes_from(Index number) const {
  remove_frames(folder_, number, [](std::string_view suffix) {
    return suffix.ends_with(".xdmf") || suffix.ends_with(".xdmf.partial");
  });
  rmdir(folder_.c_str());
}

// White space may follow the root element, so claiming the room first keeps the index valid even if
// the disk is full.
void XdmfIndex::append_text(const std::string& frame) {
  const detail::File file(open(path_.c_str(), O_WRONLY | O_CLOEXEC), path_);
  file.write(end_ + footer.size(), bytes_of(std::string(frame.size(), ' ')));
  file.write(end_, bytes_of(frame + std::string(footer)));
  end_ += frame.size();
  file.truncate(end_ + footer.size());
}

} // namespace hpcweave::output
