#include "../output/names.hpp"
#include "../output/xdmf_index.hpp"
#include "array_axes.hpp"
#include "numbers.hpp"

#include <hpcweave/detail/own_files.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

namespace hpcweave::detail {
namespace {

using namespace input;

std::string frame_file(const std::string& series, const FrameSource& source) {
  const std::string stem = output::series_stem(series), index = stem + ".xdmf";
  if (access(index.c_str(), R_OK) != 0) throw Error(index, ": ", std::strerror(errno));
  const auto frames = output::listed_frames(index);
  if (frames.empty()) throw Error(index, ": this lists no frames that a Series wrote");
  const Index last = frames.rbegin()->first;
  const Index number = source.frame < 0 ? last + 1 + source.frame : source.frame;
  if (!frames.contains(number))
    throw Error(index, ": there is no frame ", source.frame, "; it has ", frames.begin()->first,
                " to ", last);
  return stem + ".frames/" + output::frame_stem(number) + ".h5";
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
  if (request.missing) text << std::hexfloat << *request.missing << ' ';
  if (const auto* npy = std::get_if<NpySource>(&request.source)) text << npy->index.value_or(-1);
  if (const auto* hdf5 = std::get_if<Hdf5Source>(&request.source))
    text << hdf5->as_stored << hdf5->dataset;
  if (const auto* raw = std::get_if<RawSource>(&request.source))
    text << type_name(raw->number) << raw->offset << (raw->byte_order == std::endian::little);
  if (const auto* frame = std::get_if<FrameSource>(&request.source))
    text << request.path << ' ' << frame->frame << ' ' << frame->name;
  else
    text << ' ' << sample_of(request.path);
  return text.str();
}

std::string file_of(const ArrayRequest& request) {
  const auto* frame = std::get_if<FrameSource>(&request.source);
  try {
    return frame ? frame_file(request.path, *frame) : request.path;
  } catch (const Error&) {
    return "";
  }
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
    scatter(read(box), box.shape(), array_.store.overwrite(block));
    if (lacks_values_)
      throw Error(file_->layout().name, ": its _FillValue or missing_value marks some values as ",
                  "missing; give them one with {.missing = ...}, or pass {.as_stored = true}");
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
      const Format& values = layout.packing.value_type(layout.number);
      if (!request_.convert && !have_same_type(values, array_.format))
        throw Error(layout.name, ": the array holds ", type_name(values),
                    layout.packing.scale ? " once it is scaled" : "", ", but field '",
                    array_.store.name(), "' holds ", type_name(array_.format),
                    "; to convert the values, pass {.convert = true}");
      if (request_.missing) take_missing(*request_.missing);
    } catch (const Error& error) {
      fault_ = error.what();
      throw;
    }
  }

  void take_missing(double value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    missing_.assign(bytes.begin(), bytes.end());
    if (!convert(missing_, Format::of<double>(), array_.format))
      throw Error("field '", array_.store.name(), "' holds ", type_name(array_.format),
                  ", so it cannot have ", value, " for missing values");
  }

  void open() {
    const std::string& path = request_.path;
    if (const auto* hdf5 = std::get_if<Hdf5Source>(&request_.source))
      file_ = open_hdf5(path, *hdf5);
    else if (const auto* raw = std::get_if<RawSource>(&request_.source))
      file_ = open_raw(path, *raw, axes_.shape());
    else if (const auto* frame = std::get_if<FrameSource>(&request_.source))
      file_ = open_hdf5_frame(frame_file(path, *frame), frame->name);
    else
      file_ = open_npy(path, std::get<NpySource>(request_.source));
  }

  /// Leaves the numbers of `box` in `numbers_`, and gives their extents in the file.
  Shape read(const Box& box) {
    const Format& number = file_->layout().number;
    const auto [start, count] = axes_.part_for(box);
    numbers_.resize(box.volume() * array_.format.components * number.number_size);
    file_->read(start, count, numbers_.data());
    make_values();
    if (array_.is_boolean)
      for (std::byte& value : numbers_)
        if (value > std::byte{1}) {
          value = {};
          all_fit_ = false;
        }
    return count;
  }

  void scatter(const Shape& count, Address shape, Window to) const {
    if (to.word_stride == 0) return axes_.scatter(numbers_.data(), count, to);
    Bytes whole(numbers_.size());
    const Window elements = Window::dense(whole.data(), array_.store.element_size(), shape);
    axes_.scatter(numbers_.data(), count, elements);
    copy(elements, to, shape, array_.store.element_size());
  }

  /// Turns the file's numbers into the field's.
  void make_values() {
    const Format& stored = file_->layout().number;
    const Packing& packing = file_->layout().packing;
    const Format& values = packing.value_type(stored);
    const std::vector<std::size_t> gaps = packing.find_marks(numbers_, stored);
    packing.unpack(numbers_, stored);
    // A mark need not fit the field.
    for (const std::size_t gap : gaps)
      std::memset(&numbers_[gap * values.number_size], 0, values.number_size);
    all_fit_ = convert(numbers_, values, array_.format) && all_fit_;
    lacks_values_ = !gaps.empty() && missing_.empty();
    for (const std::size_t gap : gaps)
      std::ranges::copy(missing_, &numbers_[gap * missing_.size()]);
  }

  StoredArray array_;
  ArrayRequest request_;
  ArrayAxes axes_;
  std::unique_ptr<ArrayFile> file_;
  std::optional<std::string> fault_; ///< that every block would meet
  bool all_fit_ = true, lacks_values_ = false;
  Bytes numbers_, missing_;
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

std::vector<Transfer> transfers_of_rows(const Store& numbers, const Block& block) {
  const Env& env = numbers.env();
  const auto length = std::int32_t(env.block_shape().x);
  const std::span rows(numbers.current(block).as<const std::int32_t>(), block.box.volume());
  std::vector<std::uint32_t> counts(env.block_count()), slots(env.block_count());
  for (const std::int32_t row : rows) ++counts[row / length];
  std::vector<Transfer> lists;
  for (std::uint32_t place = 0; place < rows.size(); ++place) {
    const auto source = BlockId(rows[place] / length);
    if (const std::uint32_t count = std::exchange(counts[source], 0)) {
      slots[source] = lists.size();
      lists.push_back(Transfer::list(source, {}, 0));
      lists.back().picks.reserve(count);
      lists.back().places.reserve(count);
    }
    lists[slots[source]].picks.push_back(rows[place] % length);
    lists[slots[source]].places.push_back(place);
  }
  return lists;
}

} // namespace hpcweave::detail
