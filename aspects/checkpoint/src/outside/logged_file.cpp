#include "logged_file.hpp"

#include "../refusal.hpp"

#include <unistd.h>

#include <algorithm>
#include <string_view>

namespace hpcweave::checkpoint {
namespace {

namespace fs = std::filesystem;

bool appends_to_file(std::string_view command) {
  return command.find(">>") != command.npos || command.find("tee -a") != command.npos;
}

void follow(int descriptor, const Answer& answer) {
  if (answer.offset >= 0) lseek(descriptor, answer.offset, SEEK_SET);
}

} // namespace

LoggedFile::LoggedFile(Chronicle& chronicle, const Call& opening, std::uint64_t number, int flags)
    : chronicle_(chronicle), number_(number), flags_(flags & ~(O_CREAT | O_EXCL)),
      is_appending_command_(opening.kind == Kind::command && appends_to_file(opening.subject)) {
  if (opening.kind == Kind::effect) unchanged_ = resolved_path(opening.folder, opening.subject);
  XXH3_64bits_reset(digest_.get());
  chronicle_.open_.insert(this);
}

LoggedFile::~LoggedFile() {
  const Chronicle::Inside inside(chronicle_);
  chronicle_.open_.erase(this);
  if (written_ == 0 || is_frozen || chronicle_.is_in_output_ || gettid() != getpid()) return;
  const Answer closed = chronicle_.ask({"close", Kind::question, name.c_str()}, [&] {
    return Answer{std::int64_t(XXH3_64bits_digest(digest_.get()) >> 1)};
  });
  check_written(closed.result);
}

void LoggedFile::check_written(std::uint64_t earlier_digest) const {
  const std::optional<fs::path>& input = chronicle_.inputs_.first_changed();
  if (input && XXH3_64bits_digest(digest_.get()) >> 1 != earlier_digest)
    refuse_to_resume(chronicle_.path_,
                     "it is from another problem: '" + input->string() +
                         "' has changed, and so would what the run has written to '" + name + "'");
}

void LoggedFile::add_written(ByteView bytes) {
  const std::size_t settled =
      std::min<std::uint64_t>(bytes.size(), settled_ - std::min(settled_, written_));
  XXH3_64bits_update(digest_.get(), bytes.data(), settled);
  if (settled > 0 && written_ + settled == settled_) check_written(settled_digest_);
  XXH3_64bits_update(digest_.get(), bytes.data() + settled, bytes.size() - settled);
  written_ += bytes.size();
}

void LoggedFile::before_change() {
  if (const auto path = std::exchange(unchanged_, std::nullopt))
    chronicle_.note_change({"write", Kind::effect, path->c_str()});
}

int LoggedFile::placeholder() {
  is_placeholder = true;
  return outside::open_placeholder(flags_);
}

int LoggedFile::open_real(const fs::path& path, int more_flags) const {
  if (std::error_code ignored; is_fifo(path, ignored))
    refuse_to_resume(chronicle_.path_, "the run was writing to '" + path.string() +
                                           "', a pipe of its own making; use popen for that");
  const int descriptor = open(path.c_str(), (flags_ & ~O_TRUNC) | more_flags, 0666);
  if (descriptor < 0)
    refuse_to_resume(chronicle_.path_,
                     "the run had '" + path.string() + "' open: " + std::strerror(errno));
  if (is_written()) chronicle_.unsynced_.add(path);
  return descriptor;
}

int LoggedFile::reopen(const fs::path& path, std::uint64_t first_size, bool is_settled) {
  const auto& left_open = chronicle_.history_.notes().open;
  const auto state = left_open.find(number_);
  if (!is_written()) {
    // Reads come from the log while it lasts, but a kernel or another thread needs the file itself.
    const fs::path now = state == left_open.end() ? path : fs::path(state->second.path);
    const std::optional<Status> status = status_of(now);
    return status && !S_ISFIFO(status->st_mode) ? open_real(now, 0) : placeholder();
  }
  if (is_settled)
    return state == left_open.end() ? placeholder() : continue_in(state->second, first_size);
  if (appends()) appended_at_ = first_size;
  return open_real(path, O_CREAT | (flags_ & O_TRUNC));
}

int LoggedFile::continue_in(const OpenState& state, std::uint64_t first_size) {
  const std::optional<Status> status = status_of(state.path);
  const bool is_whole = status && std::uint64_t(status->st_size) >= state.size;
  // A log that has been moved away is begun anew, as it would be by a program that is restarted.
  if (is_whole || (appends() && !state.path.empty())) {
    settled_ = state.written;
    settled_digest_ = state.digest;
    if (appends()) appended_at_ = state.size;
    return open_real(state.path, O_CREAT);
  }
  if (first_size > 0)
    refuse_to_resume(chronicle_.path_, "a file that the run had open, '" + state.path +
                                           "', has been removed or cut short");
  is_rebuilt_ = true;
  if (!state.path.empty()) return open_real(state.path, O_CREAT | O_TRUNC);
  std::string name = fs::path(chronicle_.path_).replace_filename("scratch-XXXXXX");
  const int descriptor = mkostemp(name.data(), flags_ & (O_APPEND | O_CLOEXEC));
  if (descriptor < 0) return open_real(name, 0);
  unlink(name.c_str());
  return descriptor;
}

int LoggedFile::restart_command(const Perform& start) {
  const auto& left_open = chronicle_.history_.notes().open;
  const auto state = left_open.find(number_);
  if (state == left_open.end()) return placeholder();
  if (is_appending_command_) {
    settled_ = state->second.written;
    settled_digest_ = state->second.digest;
  }
  is_restarted_ = true;
  const Answer started = start();
  if (started.result < 0)
    refuse_to_resume(chronicle_.path_, std::string("a command cannot be started again: ") +
                                           std::strerror(started.error));
  return int(started.result);
}

OpenState LoggedFile::state(int descriptor) const {
  const Status status = status_of(descriptor);
  OpenState state{std::max(written_, settled_),
                  appended_at_.value_or(status.st_size),
                  written_ < settled_ ? settled_digest_ : XXH3_64bits_digest(digest_.get()) >> 1,
                  {}};
  if (std::error_code ignored; status.st_nlink > 0)
    state.path = fs::read_symlink(path_through(descriptor), ignored);
  return state;
}

Answer LoggedFile::answer(int descriptor, const Call& call, const Perform& perform) {
  const Chronicle::Inside inside(chronicle_);
  bool is_performed = false;
  const Perform for_real = [&] {
    if (is_placeholder && call.name == std::string_view("read"))
      refuse_to_resume(chronicle_.path_,
                       "the program goes on to read '" + name + "', which is gone");
    is_performed = true;
    return perform();
  };
  if (*call.new_path != '\0' && !is_frozen)
    chronicle_.inputs_.require_unchanged(resolved_path(AT_FDCWD, call.new_path), "copied it");
  Answer answer = call.kind == Kind::question
                      ? chronicle_.ask(call, for_real, is_restarted_)
                      : chronicle_.act(call, for_real, [&] { before_change(); });
  if (is_performed || is_frozen) return answer;
  if (call.kind != Kind::question && is_rebuilt_) perform();
  follow(descriptor, answer);
  return answer;
}

std::size_t LoggedFile::count_appended(int descriptor, ByteView bytes) {
  const std::uint64_t size = status_of(descriptor).st_size;
  Bytes found(std::min<std::uint64_t>(bytes.size(), size - std::min(size, *appended_at_)));
  const int reader = open(path_through(descriptor).c_str(), O_RDONLY | O_CLOEXEC);
  const bool are_ours =
      pread(reader, found.data(), found.size(), off_t(*appended_at_)) == std::ssize(found) &&
      std::ranges::equal(found, bytes.first(found.size()));
  close(reader);
  const std::size_t count = are_ours ? found.size() : 0;
  appended_at_ = count == bytes.size() ? std::optional(*appended_at_ + count) : std::nullopt;
  return count;
}

long LoggedFile::write(int descriptor, ByteView bytes, std::optional<std::int64_t> offset) {
  const Chronicle::Inside inside(chronicle_);
  if (is_placeholder && !is_frozen) add_written(bytes);
  if (is_frozen || is_placeholder) return long(bytes.size());

  std::size_t skipped =
      std::min<std::uint64_t>(bytes.size(), settled_ - std::min(settled_, written_));
  if (appended_at_ && skipped < bytes.size())
    skipped += count_appended(descriptor, bytes.subspan(skipped));
  if (skipped > 0 && !offset) lseek(descriptor, off_t(skipped), SEEK_CUR);
  long count = 0;
  if (skipped < bytes.size()) {
    before_change();
    chronicle_.announce_writing();
    if (offset) *offset += std::int64_t(skipped);
    count = OpenFile::write(descriptor, bytes.subspan(skipped), offset);
    if (count < 0 && skipped == 0) return count;
  }
  const std::size_t done = skipped + std::max(count, 0L);
  add_written(bytes.first(done));
  // What a command has appended cannot be told from its file.
  if (is_appending_command_ && count > 0)
    chronicle_.history_.write_journal(Occasion::success, chronicle_.open_states());
  return long(done);
}

void LoggedFile::before_unseen_use(const char* how) {
  if (is_written())
    refuse("a checkpoint cannot replay the changes to '" + name + "', which is " + how +
           "; write it with write, stdio or a stream, and seek on the main thread");
}

// A file that was changed in place shows its readers the change. One that was replaced does not.
void InputFile::leave_copy(int descriptor) {
  const Original original = *std::exchange(original_, std::nullopt);
  const int real = open(original.path.c_str(), O_RDONLY | O_CLOEXEC);
  if (real >= 0 && status_of(real).st_ino == original.inode) {
    lseek(real, lseek(descriptor, 0, SEEK_CUR), SEEK_SET);
    outside::replace(*this, real);
  } else {
    signature_ = Signature::of(status_of(descriptor));
  }
  if (real >= 0) close(real);
}

Answer InputFile::answer(int descriptor, const Call& call, const Perform& perform) {
  const Chronicle::Inside inside(chronicle_);
  if (original_ && !chronicle_.history_.is_replaying()) leave_copy(descriptor);
  if (signature_ == Signature::of(status_of(descriptor))) return perform();

  // The position tells this call from the earlier ones, which are not in the log.
  const std::string position = std::to_string(lseek(descriptor, 0, SEEK_CUR));
  Call at_position = call;
  at_position.new_path = position.c_str();
  if (!original_) return chronicle_.ask(at_position, perform);
  const std::optional<Event> event = chronicle_.recall(at_position);
  if (!event) return perform();
  chronicle_.history_.keep(*event);
  Answer answer = Answer::unpack(event->value);
  follow(descriptor, answer);
  return answer;
}

} // namespace hpcweave::checkpoint
