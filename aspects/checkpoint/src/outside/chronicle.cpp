#include "chronicle.hpp"

#include "../refusal.hpp"
#include "logged_file.hpp"

#include <hpcweave/detail/sendable.hpp>

#include <string_view>

namespace hpcweave::checkpoint {
namespace {

const Call output_call{"write a frame or picture", Kind::effect};

Event event_of(const Call& call, const Answer& answer) {
  Event event{call.kind == Kind::question ? Topic::question : Topic::deed, call.key()};
  answer.pack(event.value);
  return event;
}

/// Programs make folders that exist, and remove files that do not, as a matter of course.
bool is_failure(const Call& call, const Answer& answer) {
  if (call.name == std::string_view("system") || call.name == std::string_view("pclose"))
    return answer.result != 0;
  return answer.result < 0 && answer.error != (call.kind == Kind::removal ? ENOENT : EEXIST);
}

/// Whether a change has failed because a run that was killed at the time `killed` had just made it.
bool was_made(const Call& call, const Answer& answer, std::int64_t killed) {
  if (answer.result >= 0) return false;
  if (call.kind == Kind::removal || call.kind == Kind::renaming) return answer.error == ENOENT;
  Status status{};
  return answer.error == EEXIST &&
         fstatat(call.folder, call.subject, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
         nanoseconds(status.st_ctim) >= killed;
}

} // namespace

Chronicle::Chronicle(const std::string& path, std::shared_ptr<const Replay> replay)
    : path_(path), history_(path, std::move(replay)), inputs_(path, history_) {
  if (history_.had_journal()) unsynced_.add_anything();
}

Answer Chronicle::answer(const Call& call, const Perform& perform) {
  const Inside inside(*this);
  if (call.kind == Kind::question) {
    if (*call.subject == '\0' || !history_.is_replaying()) return ask(call, perform);
    const Inputs::Path path = resolved_path(call.folder, call.subject);
    return ask(call, perform,
               call.name == std::string_view("list") ? inputs_.is_edited_folder(path.parent_path())
                                                     : inputs_.is_edited(path));
  }
  if (call.kind != Kind::command) return act(call, perform, [&] { note_change(call); });

  check_inputs_of(call);
  const auto run = [&] {
    Answer status = perform();
    for (const Inputs::Path& path : paths_in(call.subject))
      if (inputs_.is_changed_by_run(path)) inputs_.adopt(path);
    return status;
  };
  Answer status = act(call, run, [&] { note_change(call); });
  check_unnamed_inputs_of(call);
  return status;
}

void Chronicle::check_unnamed_inputs_of(const Call& command) {
  const std::set<Inputs::Path> read = onlooker_.end();
  if (is_frozen || is_in_output_) return;
  // Relative, so that a run can move to another folder together with its files.
  const Inputs::Path here = resolved_path(AT_FDCWD, "file").parent_path();
  const Answer inputs = ask({"list the inputs", Kind::question, command.subject}, [&] {
    std::vector<std::string> names;
    for (const Inputs::Path& path : read)
      if (!inputs_.is_changed_by_run(path)) names.push_back(path.lexically_relative(here));
    Answer answer;
    ByteWriter writer(answer.data);
    hpcweave::detail::send(writer, names);
    return answer;
  });
  ByteReader reader(inputs.data);
  for (const std::string& name : hpcweave::detail::receive<std::vector<std::string>>(reader))
    inputs_.require_unchanged(resolved_path(AT_FDCWD, name.c_str()),
                              std::string("had '") + command.subject + "' read it");
}

void Chronicle::check_inputs_of(const Call& command) {
  if (is_frozen || is_in_output_) return;
  for (const Inputs::Path& path : paths_in(command.subject))
    inputs_.require_unchanged(path, std::string("gave it to '") + command.subject + "'");
}

void Chronicle::check_array_file(const std::string& path) {
  const Inside inside(*this);
  if (!is_frozen && !path.empty())
    inputs_.require_unchanged(resolved_path(AT_FDCWD, path.c_str()), "read an array from it");
}

Answer Chronicle::ask(const Call& call, const Perform& perform, bool is_outdated) {
  if (is_in_output_) return perform();
  const std::optional<Event> event = recall(call);
  if (event && !is_outdated) {
    history_.keep(*event);
    return Answer::unpack(event->value);
  }
  Answer answer = perform();
  history_.add(event_of(call, answer));
  return answer;
}

Answer Chronicle::act(const Call& call, const Perform& perform,
                      const std::function<void()>& prepare) {
  if (is_frozen) return {};
  if (const std::optional<Event> event = is_in_output_ ? std::nullopt : recall(call)) {
    history_.keep(*event);
    return Answer::unpack(event->value);
  }
  prepare();
  if (is_in_output_) return perform();
  if (history_.keeps_journal()) history_.write_journal(Occasion::attempt, open_states());
  Answer answer = perform();
  if (const auto killed = history_.take_interruption(); killed && was_made(call, answer, *killed))
    answer = {};
  history_.add(event_of(call, answer));
  note_outcome(call, answer, Occasion::success);
  return answer;
}

std::optional<Event> Chronicle::recall(const Call& call) {
  if (call.kind == Kind::question) return history_.recall_question(call.key());
  return history_.recall_deed(call.key(), [&] {
    const std::string subject = *call.subject == '\0' ? "" : std::string(" '") + call.subject + "'";
    return "the program would " + (call.name + subject) +
           ", where it did something else then, so an input or a setting has changed";
  });
}

void Chronicle::note_change(const Call& call) {
  if (call.kind == Kind::command) {
    inputs_.before_command();
    if (call.name != std::string_view("pclose")) onlooker_.begin(paths_in(call.subject));
    return unsynced_.add_anything();
  }
  for (const char* name : {call.subject, call.new_path}) {
    if (*name == '\0') continue;
    Inputs::Path path = resolved_path(call.folder, name);
    if (call.kind == Kind::effect) path = followed(path);
    inputs_.before_change(path);
    unsynced_.add(path);
    if (std::error_code ignored; call.kind == Kind::renaming && is_directory(path, ignored))
      unsynced_.add_anything();
  }
}

void Chronicle::note_outcome(const Call& call, const Answer& answer, Occasion of_success) {
  const bool has_failed = is_failure(call, answer);
  if (has_failed) has_had_trouble_ = true;
  if (!history_.keeps_journal()) return;
  if (has_failed) {
    is_failing_ = true;
    history_.write_journal(Occasion::failure);
  }
  history_.write_journal(of_success, settles(of_success) ? open_states() : Notes().open);
}

void Chronicle::announce_writing() {
  if (history_.has_news()) history_.write_journal(Occasion::writing);
}

void Chronicle::before_background_call(const Call& call) {
  const Inside inside(*this);
  if (call.kind == Kind::question) {
    // An input is the same in a replay, but a file of the run's own may be a later one by then.
    const Inputs::Path path = resolved_path(call.folder, call.subject);
    if (std::error_code ignored;
        !is_regular_file(path, ignored) || !inputs_.is_changed_by_run(path))
      return;
  }
  refuse(std::string("a checkpoint cannot replay this ") + call.name + " of '" + call.subject +
         "', which is made on another thread than the main one; open and change files on the main "
         "thread, and leave only the writing to others");
}

void Chronicle::hand_over(std::uint64_t digest, const char* file, unsigned line) {
  const Inside inside(*this);
  const auto difference = [&] {
    return std::string(file) + ':' + std::to_string(line) +
           " gets other values than it did then, so an input has changed, or they come from an "
           "address or from a clock inside a library";
  };
  if (history_.recall_deed(digest, difference)) return history_.keep({Topic::deed, digest});
  history_.add({Topic::deed, digest});
  has_had_trouble_ = false;
  if (std::exchange(is_failing_, false)) history_.write_journal(Occasion::continuation);
}

std::optional<Bytes> Chronicle::begin_output() {
  const Inside inside(*this);
  std::optional<Event> event = recall(output_call);
  if (event) history_.keep(*event);
  if (event && (event->is_settled || !event->value.empty())) return std::move(event->value);
  announce_writing();
  is_output_recalled_ = event.has_value();
  is_in_output_ = true;
  return std::nullopt;
}

void Chronicle::end_output(ByteView thrown) {
  const Inside inside(*this);
  is_in_output_ = false;
  if (is_output_recalled_) return;
  history_.add({Topic::deed, output_call.key(), Bytes(thrown.begin(), thrown.end())});
  note_outcome(output_call, thrown.empty() ? Answer() : Answer{-1, EIO}, Occasion::writing);
}

bool Chronicle::is_replaying() {
  const Inside inside(*this);
  return history_.is_replaying();
}

std::map<std::uint64_t, OpenState> Chronicle::open_states() const {
  std::map<const outside::OpenFile*, int> descriptors;
  for (const auto& [descriptor, file] : outside::open_files()) descriptors[file.get()] = descriptor;
  std::map<std::uint64_t, OpenState> states;
  for (const LoggedFile* file : open_) {
    if (file->is_placeholder) continue;
    // A command may outlast its pipe.
    const auto found = descriptors.find(file);
    states[file->number()] = found == descriptors.end() ? OpenState() : file->state(found->second);
  }
  return states;
}

void Chronicle::sync() {
  const Inside inside(*this);
  for (const auto& [number, file] : open_states())
    if (file.written > 0 && !file.path.empty()) unsynced_.add(file.path);
  unsynced_.sync();
}

void Chronicle::save(const History::Write& write) {
  const Inside inside(*this);
  history_.save(open_states(), write);
}

void Chronicle::end() {
  const Inside inside(*this);
  history_.end();
  inputs_.end();
}

} // namespace hpcweave::checkpoint
