#include <hpcweave/detail/sorted_rows.hpp>

#include <queue>

namespace hpcweave::detail {
namespace {

constexpr std::size_t read_size = std::size_t{64} << 10, batch_size = std::size_t{1} << 20;

/// Walks one sorted run of records, each a key and a row.
class Run {
public:
  Run(const ScratchFile& file, std::size_t begin, std::size_t end, std::size_t row_size)
      : file_(file), next_(begin), end_(end), record_size_(sizeof(Index) + row_size) {}

  /// Moves to the next record, or at first to the first. False at the end.
  bool advance() {
    at_ += record_size_;
    if (at_ < buffer_.size()) return true;
    buffer_ =
        file_.read(next_, std::min(end_ - next_, (read_size / record_size_ + 1) * record_size_));
    next_ += buffer_.size();
    at_ = 0;
    return !buffer_.empty();
  }
  Index key() const {
    Index key = 0;
    std::memcpy(&key, &buffer_[at_], sizeof key);
    return key;
  }
  ByteView row() const {
    return ByteView(buffer_).subspan(at_, record_size_).subspan(sizeof(Index));
  }

private:
  const ScratchFile& file_;
  std::size_t next_, end_, record_size_, at_ = 0;
  Bytes buffer_;
};

} // namespace

void SortedRows::add(Index key, const void* row) {
  keys_.emplace_back(key, rows_.size());
  ByteWriter(rows_).raw({static_cast<const std::byte*>(row), row_size_});
  ++size_;
  if (rows_.size() + keys_.size() * sizeof keys_[0] >= memory_) spill();
}

void SortedRows::spill() {
  if (!std::ranges::is_sorted(keys_)) std::ranges::sort(keys_);
  Bytes batch;
  for (const auto& [key, offset] : keys_) {
    ByteWriter(batch).value(key);
    ByteWriter(batch).raw({&rows_[offset], row_size_});
    if (batch.size() < batch_size) continue;
    scratch_.append(batch);
    batch.clear();
  }
  scratch_.append(batch);
  run_ends_.push_back(scratch_.size());
  keys_.clear();
  rows_.clear();
}

void SortedRows::drain(const std::function<void(ByteView)>& visit) {
  spill();
  using Head = std::pair<Index, std::size_t>; // a run's key, and its number
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  std::vector<Run> runs;
  for (std::size_t i = 0; i < run_ends_.size(); ++i) {
    Run& run = runs.emplace_back(scratch_, i == 0 ? 0 : run_ends_[i - 1], run_ends_[i], row_size_);
    if (run.advance()) heads.emplace(run.key(), i);
  }

  Bytes batch;
  while (!heads.empty()) {
    const std::size_t least = heads.top().second;
    heads.pop();
    ByteWriter(batch).raw(runs[least].row());
    if (runs[least].advance()) heads.emplace(runs[least].key(), least);
    if (batch.size() < batch_size && !heads.empty()) continue;
    visit(batch);
    batch.clear();
  }
}

KeySpool::KeySpool(std::string folder, std::size_t key_size)
    : scratch_(std::move(folder)), key_size_(key_size) {
  if (key_size != sizeof(std::int32_t) && key_size != sizeof(Index))
    throw Error("the keys that order output have 4 or 8 bytes, not ", key_size);
}

void KeySpool::keep(ByteView keys) {
  scratch_.append(keys);
  starts_.push_back(scratch_.size());
}

void KeySpool::pair(ByteView elements, std::size_t element_size,
                    const std::function<void(Index, const std::byte*)>& visit) {
  const std::size_t block = next_block_++, count = elements.size() / element_size;
  if (next_block_ >= starts_.size() || starts_[block + 1] - starts_[block] != count * key_size_)
    throw Error("block ", block, " has ", count, " values to write, but not as many keys");
  const Bytes keys = scratch_.read(starts_[block], count * key_size_);
  ByteReader reader(keys);
  for (std::size_t i = 0; i < count; ++i)
    visit(key_size_ == sizeof(Index) ? reader.value<Index>() : reader.value<std::int32_t>(),
          &elements[i * element_size]);
}

} // namespace hpcweave::detail
