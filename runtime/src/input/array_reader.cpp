#include "../output/names.hpp"
#include "../output/xdmf_index.hpp"
#include "array_axes.hpp"
#include "numbers.hpp"

#include <hpcweave/detail/own_files.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace hpcweave::detail {
namespace {

using namespace input;

std::unique_ptr<ArrayFile> open_frame(const std::string& series, const FrameSource& source) {
  const std::string stem = output::series_stem(series), index = stem + ".xdmf";
  if (access(index.c_str(), R_OK) != 0) throw Error(index, ": ", std::strerror(errno));
  const auto frames = output::listed_frames(index);
  if (frames.empty()) throw Error(index, ": this lists no frames that a Series wrote");
  const Index last = frames.rbegin()->first;
  const Index number = source.frame < 0 ? last + 1 + source.frame : source.frame;
  if (!frames.contains(number))
    throw Error(index, ": there is no frame ", source.frame, "; it has ", frames.begin()->first,
                " to ", last);
  return open_hdf5_frame(stem + ".frames/" + output::frame_stem(number) + ".h5", source.name);
}

/// The size, and then evenly spaced pieces. Empty for a file that cannot be read.
std::string sample_of(const std::string& path) {
  constexpr std::streamoff pieces = 32, piece_size = 4096;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return "";
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (size < 0) return "";
  std::string sample = std::to_string(size);
  const std::streamoff stride = std::max(piece_size, (size - piece_size) / (pieces - 1));
  for (std::streamoff at = 0; at < std::min(size, pieces * stride); at += stride) {
    char piece[piece_size];
    file.seekg(at).read(piece, piece_size);
    sample.append(piece, file.gcount());
  }
  return sample;
}

} // namespace

std::string describe(const ArrayRequest& request) {
  std::ostringstream text;
  text << request.source.index() << ' ' << request.axes << ' ' << request.convert << ' ';
  if (const auto* hdf5 = std::get_if<Hdf5Source>(&request.source)) text << hdf5->dataset;
  if (const auto* raw = std::get_if<RawSource>(&request.source))
    text << type_name(raw->number) << raw->offset << (raw->byte_order == std::endian::little);
  if (const auto* frame = std::get_if<FrameSource>(&request.source))
    text << request.path << ' ' << frame->frame << ' ' << frame->name;
  else
    text << ' ' << sample_of(request.path);
  return text.str();
}

/// One task's use of the file.
class ArrayReader::Copier {
public:
  Copier(const StoredArray& array, const ArrayRequest& request)
      : array_(array), request_(request), axes_(array, request.axes) {}

  void fill(const Block& block) {
    if (fault_) throw Error(*fault_);
    if (!file_) prepare();
    const Box box = array_.store.elements(block);
    if (box.empty()) return;
    if (array_.numbers) {
      copy(Window::dense(&share_[offset_in_share(block)], array_.format.size(), box.shape()),
           array_.store.overwrite(block), box.shape(), array_.format.size());
    } else {
      const Shape count = read(box);
      axes_.scatter(numbers_.data(), count, array_.store.overwrite(block));
    }
    if (!all_fit_)
      throw Error(file_->layout().name, ": some of its values are no ",
                  array_.is_boolean ? "bool, 0 or 1" : type_name(array_.format), ", which field '",
                  array_.store.name(), "' holds");
  }

  double time() const { return file_->layout().time; }

private:
  void prepare() {
    try {
      open();
      const ArrayLayout& layout = file_->layout();
      axes_.match(layout);
      if (!request_.convert && !have_same_type(layout.number, array_.format))
        throw Error(layout.name, ": the array holds ", type_name(layout.number), ", but field '",
                    array_.store.name(), "' holds ", type_name(array_.format),
                    "; to convert the values, pass {.convert = true}");
      if (array_.numbers) read_share();
    } catch (const Error& error) {
      fault_ = error.what();
      throw;
    }
  }

  void open() {
    const std::string& path = request_.path;
    if (const auto* hdf5 = std::get_if<Hdf5Source>(&request_.source))
      file_ = open_hdf5(path, hdf5->dataset);
    else if (const auto* raw = std::get_if<RawSource>(&request_.source))
      file_ = open_raw(path, *raw, axes_.shape());
    else if (const auto* frame = std::get_if<FrameSource>(&request_.source))
      file_ = open_frame(path, *frame);
    else
      file_ = open_npy(path);
  }

  /// Leaves the numbers of `box` in `numbers_`, and gives their extents in the file.
  Shape read(const Box& box) {
    const Format& number = file_->layout().number;
    const auto [start, count] = axes_.part_for(box);
    numbers_.resize(box.volume() * array_.format.components * number.number_size);
    file_->read(start, count, numbers_.data());
    all_fit_ = convert(numbers_, number, array_.format) && all_fit_;
    if (array_.is_boolean)
      for (std::byte& value : numbers_)
        if (value > std::byte{1}) {
          value = {};
          all_fit_ = false;
        }
    return count;
  }

  std::size_t offset_in_share(const Block& block) const {
    return (block.box.lo.x - array_.store.env().owned().front()->box.lo.x) * array_.format.size();
  }

  /// The rows of one renumbered block may lie all over the file, so those of all this task's blocks
  /// are read in one pass over it.
  void read_share() {
    struct Row {
      std::int32_t number, position;
    };
    constexpr Index stretch = 1 << 14;
    const Store& store = array_.store;
    std::vector<std::vector<Row>> stretches(store.domain().hi.x / stretch + 1);
    std::int32_t position = 0;
    for (const Block* block : store.env().owned()) {
      const std::span numbers(array_.numbers->current(*block).as<const std::int32_t>(),
                              store.elements(*block).volume());
      for (const std::int32_t number : numbers)
        stretches[number / stretch].push_back({number, position++});
    }

    const std::size_t size = array_.format.size();
    share_.resize(position * size);
    Bytes values(stretch * size);
    for (const std::vector<Row>& rows : stretches) {
      if (rows.empty()) continue;
      const auto [first, last] = std::ranges::minmax(rows, {}, &Row::number);
      const Shape count = read(Box::run(first.number, last.number + 1));
      axes_.scatter(numbers_.data(), count, Window::dense(values.data(), size));
      for (const Row& row : rows)
        std::memcpy(&share_[row.position * size], &values[(row.number - first.number) * size],
                    size);
    }
  }

  StoredArray array_;
  ArrayRequest request_;
  ArrayAxes axes_;
  std::unique_ptr<ArrayFile> file_;
  std::optional<std::string> fault_; ///< that every block would meet
  bool all_fit_ = true;
  Bytes numbers_, share_;
};

ArrayReader::ArrayReader(const StoredArray& array, const ArrayRequest& request)
    : array_(array), copier_(std::make_unique<Copier>(array, request)) {}

ArrayReader::~ArrayReader() {
  const OwnFiles own;
  copier_.reset();
}

void ArrayReader::declare(Step& step) {
  step.writes(array_.store);
  step.cannot_throw();
  step.reduces(faults_);
  step.reduces(time_);
  step.computes(array_.store.domain().volume());
}

// Threads take turns, since HDF5 is seldom built for them.
void ArrayReader::read(const Block& block) {
  const std::lock_guard lock(mutex_);
  const OwnFiles own;
  try {
    copier_->fill(block);
    time_.contribute(Extreme<double, 1>{copier_->time(), {}});
  } catch (const Error& error) {
    if (block.id > first_failed_) return;
    first_failed_ = block.id;
    faults_.add(block, {error.what(), std::strlen(error.what()) + 1});
  }
}

double ArrayReader::finish() const {
  if (const std::vector<char> faults = faults_.value(); !faults.empty()) throw Error(faults.data());
  return time_.value();
}

} // namespace hpcweave::detail
