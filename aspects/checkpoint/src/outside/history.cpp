#include "history.hpp"

#include "../refusal.hpp"
#include "paths.hpp"

#include <chrono>

namespace hpcweave::checkpoint {
namespace {

/// How many questions of the earlier run may be passed over in search of this run's.
constexpr std::size_t most_skipped = 1024;
constexpr std::size_t most_news = 256 << 10;

// An entry's tag has the topic and 15 bits of the key, and its value starts with 32 more.
constexpr int key_bits_in_tag = 15;

std::uint64_t shortened(std::uint64_t key) {
  return (key * 0x9e3779b97f4a7c15) >> (32 - key_bits_in_tag);
}

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

} // namespace

std::int64_t steady_time() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

History::History(std::string path, std::shared_ptr<const Replay> replay)
    : path_(std::move(path)), log_(folder_of(path_)), journal_events_(folder_of(path_)) {
  if (replay) {
    const Header& header = replay->header();
    notes_.clock = std::int64_t(header.clock);
    saved_bytes_ = header.events.bytes;
    if (header.version > 1) {
      const Bytes packed = replay->read(header.notes, 0);
      ByteReader reader(packed);
      notes_ = Notes::unpack(reader);
      journal_.emplace(journal_prefix() + std::to_string(header.clock));
      read_journal();
    }
    clock_shift_ = notes_.clock - steady_time();
    earlier_.emplace(header.events.blocks + journal_events_.block_count(),
                     [this, replay = std::move(replay)](std::uint64_t block) {
                       const Part& saved = replay->header().events;
                       return block < saved.blocks ? replay->read(saved, block)
                                                   : journal_events_.block(block - saved.blocks);
                     });
  }
  notes_.runs.push_back({file_time_in(folder_of(path_)), std::numeric_limits<std::int64_t>::max()});
  // The journal may be about to lose its last batches.
  news_.notes.runs = notes_.runs;
  news_.notes.touched = notes_.touched;
}

void History::read_journal() {
  const bool was_attempting = journal_->read([&](const Batch& batch, bool counts) {
    notes_.touched.insert(batch.notes.touched.begin(), batch.notes.touched.end());
    notes_.clock = batch.notes.clock;
    if (!batch.notes.runs.empty()) notes_.runs = batch.notes.runs;
    if (!counts) return;
    journal_events_.append_entries(batch.events);
    notes_.interruption.reset();
    if (!settles(batch.occasion)) return;
    notes_.open = batch.notes.open;
    notes_.settled = saved_bytes_ + journal_events_.size();
  });
  const std::optional<std::int64_t> end = journal_->last_written();
  if (end) notes_.runs.back().end = *end;
  if (was_attempting) notes_.interruption = end;
}

bool History::read_ahead() {
  if (!earlier_) return false;
  const std::optional<Tag> tag = earlier_->peek();
  if (!tag) {
    earlier_.reset();
    return false;
  }
  const ByteView value = earlier_->take();
  const std::uint64_t rest_of_key = ByteReader(value).value<std::uint32_t>();
  upcoming_.push_back({Topic(*tag & 1), rest_of_key << key_bits_in_tag | *tag >> 1,
                       Bytes(value.begin() + sizeof(std::uint32_t), value.end()),
                       earlier_->position() <= saved_bytes_,
                       earlier_->position() <= notes_.settled});
  return true;
}

std::optional<Event> History::recall_question(std::uint64_t key) {
  for (std::size_t skipped = 0; skipped < most_skipped; ++skipped) {
    if (skipped == upcoming_.size() && !read_ahead()) break;
    if (upcoming_[skipped].topic != Topic::question) break;
    if (upcoming_[skipped].key != shortened(key)) continue;
    Event event = std::move(upcoming_[skipped]);
    upcoming_.erase(upcoming_.begin(), upcoming_.begin() + std::ptrdiff_t(skipped) + 1);
    event.key = key;
    return event;
  }
  return std::nullopt;
}

std::optional<Event> History::recall_deed(std::uint64_t key,
                                          const std::function<std::string()>& difference) {
  while (is_replaying() && upcoming_.front().topic == Topic::question) upcoming_.pop_front();
  if (upcoming_.empty()) return std::nullopt;
  Event event = std::move(upcoming_.front());
  upcoming_.pop_front();
  if (event.key != shortened(key)) {
    std::string cause = "it is from another problem: " + difference();
    if (!event.is_saved)
      cause += "; to go on from the saved step, which is before that, with the program's files as "
               "they are now, remove '" +
               journal_->path() + "'";
    refuse_to_resume(path_, cause);
  }
  event.key = key;
  return event;
}

Tag History::encode(const Event& event, std::uint64_t short_key) {
  entry_.clear();
  ByteWriter(entry_).value(std::uint32_t(short_key >> key_bits_in_tag));
  ByteWriter(entry_).raw(event.value);
  return Tag(short_key << 1 | unsigned(event.topic));
}

void History::keep(const Event& event) {
  const Tag tag = encode(event, shortened(event.key));
  log_.append(tag, entry_);
}

void History::add(const Event& event) {
  const Tag tag = encode(event, shortened(event.key));
  log_.append(tag, entry_);
  if (!keeps_journal()) return;
  append_entry(news_.events, tag, entry_);
  if (news_.events.size() > most_news) write_journal(Occasion::overflow);
}

void History::write_journal(Occasion occasion, std::map<std::uint64_t, OpenState> open) {
  if (!keeps_journal()) return;
  news_.occasion = occasion;
  news_.notes.open = std::move(open);
  news_.notes.clock = clock();
  try {
    journal_->append(news_);
    news_ = {};
  } catch (const Error&) {
    // The disk is full. The next batch makes up for this one, and the next save reports it.
    if (news_.events.size() > most_news) journal_.reset();
  }
}

void History::touch(std::uint64_t path_hash) {
  if (notes_.touched.insert(path_hash).second) news_.notes.touched.insert(path_hash);
}

std::int64_t History::clock() const { return steady_time() + clock_shift_; }

std::optional<std::uint64_t> History::append_unrecalled(Log& events) {
  std::optional<std::uint64_t> settled;
  for (const Event& event : upcoming_) {
    const Tag tag = encode(event, event.key);
    events.append(tag, entry_);
    if (event.is_settled) settled = events.size();
  }
  for (auto rest = earlier_; const auto tag = rest ? rest->peek() : std::nullopt;) {
    events.append(*tag, rest->take());
    if (rest->position() <= notes_.settled) settled = events.size();
  }
  return settled;
}

void History::save(std::map<std::uint64_t, OpenState> open, const Write& write) {
  Notes notes{notes_.runs, notes_.touched, std::move(open),
              clock(),     log_.size(),    notes_.interruption};
  // What was stamped in this very tick was changed before the save.
  notes.runs.back().end = file_time_in(folder_of(path_)) + 1;
  if (is_replaying()) {
    Log events(folder_of(path_));
    for (std::uint64_t block = 0; block < log_.block_count(); ++block)
      events.append_entries(log_.block(block));
    if (const auto settled = append_unrecalled(events)) {
      notes.settled = *settled;
      notes.open = notes_.open;
    }
    write(events, notes);
  } else {
    write(log_, notes);
  }
  journal_.emplace(journal_prefix() + std::to_string(notes.clock));
  news_ = {};
  remove_numbered(journal_prefix());
}

void History::note_death() const noexcept {
  try {
    if (journal_) journal_->append_death();
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): the program has its own error to report
  }
}

void History::end() {
  journal_.reset();
  remove_numbered(journal_prefix());
}

} // namespace hpcweave::checkpoint
