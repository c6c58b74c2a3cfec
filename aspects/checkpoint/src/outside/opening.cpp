// How a Chronicle opens files, the first time and in a replay.
#include "../refusal.hpp"
#include "chronicle.hpp"
#include "logged_file.hpp"

#include <unistd.h>

#include <string_view>

namespace hpcweave::checkpoint {
namespace {

using outside::open_for_real;

/// What is printed is printed again, and what is piped in is read again.
bool is_standard_stream(std::string_view path) {
  for (const char* prefix : {"/dev/std", "/dev/fd/", "/dev/tty", "/proc/self/fd/"})
    if (path.starts_with(prefix)) return true;
  return false;
}

/// As std::fstream opens a file by default, which is often only read then.
bool is_for_update(int flags) { return (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDWR; }

} // namespace

/// The value of the event.
struct Chronicle::Opening {
  Role role = Role::plain;
  /// Of a logged file: its number, and its size just after it was opened. Of an input: its inode.
  std::uint64_t number = 0, size = 0;
  /// Of an input.
  Bytes remembered = {};
  Answer answer = {};

  Bytes pack() const {
    Bytes bytes;
    ByteWriter writer(bytes);
    writer.value(role);
    writer.value(number);
    writer.value(size);
    writer.list(remembered);
    answer.pack(bytes);
    return bytes;
  }
  static Opening unpack(ByteView bytes) {
    ByteReader reader(bytes);
    return {reader.value<Role>(), reader.value<std::uint64_t>(), reader.value<std::uint64_t>(),
            reader.list<std::byte>(), Answer::unpack(reader.rest())};
  }
};

Opened Chronicle::open(const Call& call, int flags, const Perform& perform) {
  const Inside inside(*this);
  const bool changes = call.kind != Kind::question;
  if (call.kind != Kind::command && is_standard_stream(call.subject)) return open_for_real(perform);
  if (is_frozen && changes) return {{}, outside::open_placeholder(flags)};
  if (is_in_output_) {
    if (changes) note_change(call);
    return open_for_real(perform);
  }
  if (call.kind == Kind::command)
    check_inputs_of(call);
  else if (!changes)
    inputs_.has_changed(resolved_path(call.folder, call.subject));
  else if (is_for_update(flags))
    inputs_.require_unchanged(resolved_path(call.folder, call.subject),
                              "opened it to read and write");
  const std::optional<Event> event = recall(call);
  return event ? open_again(call, flags, perform, *event) : open_first(call, flags, perform);
}

Opened Chronicle::open_first(const Call& call, int flags, const Perform& perform) {
  const bool changes = call.kind != Kind::question, is_command = call.kind == Kind::command;
  const Inputs::Path path = is_command ? Inputs::Path() : resolved_path(call.folder, call.subject);
  const bool is_own = is_command || inputs_.is_changed_by_run(path);
  if (changes) {
    // A run that was killed right after making the file has left it empty.
    const auto status = status_of(path);
    if (history_.take_interruption() && (flags & O_EXCL) != 0 && is_own && status &&
        S_ISREG(status->st_mode) && status->st_size == 0)
      unlink(path.c_str());
    if (!is_for_update(flags)) note_change(call);
    if (is_command || (flags & O_EXCL) != 0)
      history_.write_journal(Occasion::attempt, open_states());
    announce_writing();
  } else if (is_own) {
    inputs_.adopt(path);
  }

  Opened opened = open_for_real(perform);
  Opening opening{.answer = opened.answer};
  if (opened.descriptor < 0) {
    has_had_trouble_ = true;
  } else {
    const Status status = status_of(opened.descriptor);
    const bool is_regular = S_ISREG(status.st_mode);
    if (S_ISDIR(status.st_mode)) {
      opening.role = Role::folder;
      opened.file = std::make_shared<outside::OpenFile>();
    } else if (is_regular && !changes && !is_own) {
      opening = {Role::input, status.st_ino, 0, inputs_.remember(path, opened.descriptor),
                 opened.answer};
      opened.file = std::make_shared<InputFile>(*this, Signature::of(status));
    } else if (is_regular || is_own || (S_ISCHR(status.st_mode) && !changes)) {
      last_number_ = std::max<std::uint64_t>(last_number_ + 1, steady_time() + clock_shift());
      opening = {Role::logged, last_number_, std::uint64_t(status.st_size), {}, opened.answer};
      opened.file = std::make_shared<LoggedFile>(*this, call, opening.number, flags);
    }
  }
  history_.add({changes ? Topic::deed : Topic::question, call.key(), opening.pack()});
  if (changes)
    note_outcome(call, opened.answer, is_command ? Occasion::success : Occasion::writing);
  return opened;
}

Opened Chronicle::open_again(const Call& call, int flags, const Perform& perform,
                             const Event& event) {
  const Opening opening = Opening::unpack(event.value);
  const bool changes = call.kind != Kind::question;
  // The answer of mkstemp is the name that it chose.
  const std::string name =
      opening.answer.data.empty()
          ? call.subject
          : std::string(reinterpret_cast<const char*>(opening.answer.data.data()),
                        opening.answer.data.size());
  const Inputs::Path path = resolved_path(call.folder, name.c_str());

  Opened opened{opening.answer};
  if (opening.answer.result < 0) {
    if (!changes && inputs_.is_edited(path)) return open_first(call, flags, perform);
  } else if (opening.role == Role::plain) {
    opened = open_for_real(perform);
  } else if (opening.role == Role::folder) {
    opened.file = std::make_shared<outside::OpenFile>();
    opened.descriptor = int(perform().result);
    if (opened.descriptor < 0) opened.descriptor = outside::open_placeholder(flags);
  } else if (opening.role == Role::input) {
    const std::optional<int> copy = inputs_.open_copy(path, opening.remembered);
    if (!copy) return open_first(call, flags, perform);
    opened.descriptor = *copy;
    opened.file = std::make_shared<InputFile>(*this, InputFile::Original{path, opening.number});
  } else {
    const auto file = std::make_shared<LoggedFile>(*this, call, opening.number, flags);
    opened.descriptor = call.kind == Kind::command
                            ? file->restart_command(perform)
                            : file->reopen(path, opening.size, event.is_settled);
    opened.file = file;
    last_number_ = std::max(last_number_, opening.number);
  }
  history_.keep(event);
  return opened;
}

} // namespace hpcweave::checkpoint
