#include "ask.hpp"

#include "descriptors.hpp"

#include <hpcweave/aspects/outside.hpp>
#include <hpcweave/detail/flag_calls.hpp>
#include <hpcweave/detail/own_files.hpp>

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>

namespace hpcweave::outside {
namespace {

using detail::OwnFiles;

constinit bool has_layers = false, is_child = false;

void start() {
  is_main_thread = true;
  has_layers = record != nullptr || (ranks != nullptr && ranks->are_in_step());
  detail::merge_flags = [](const void* caller) {
    if (!is_direct_from("", caller)) share_flags();
  };
  pthread_atfork(nullptr, nullptr, [] { is_child = true; });
}

/// Devices, and what the system says of itself, belong to each process and its node.
bool is_local(std::string_view path) {
  for (const char* shared : {"/dev/std", "/dev/fd/", "/dev/tty", "/dev/random", "/dev/urandom",
                             "/dev/shm/", "/proc/self/fd/"})
    if (path.starts_with(shared)) return false;
  return path.starts_with("/dev/") || path.starts_with("/proc/") || path.starts_with("/sys/");
}

/// What a layer does for a call that succeeds is no news to its caller.
class KeptErrno {
public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  ~KeptErrno() { errno = kept_; }

private:
  int kept_ = errno;
};

void tell(const Call& call, const Answer& answer) {
  if (ranks != nullptr && ranks->are_in_step()) ranks->tell(call.key(), answer);
}

[[noreturn]] void refuse_in_background(const Call& call) {
  stop_with(Error("ranks cannot share this ", call.name, " of '", call.subject,
                  "'; make it on the main thread of every rank, outside kernels"));
}

/// A follower also opens what is only to be read, where it can, for kernels and other threads.
Opened open_as_follower(const Call& call, int flags, const Answer& heard) {
  if (heard.result < 0) return {heard};
  Opened opened{heard, -1, std::make_shared<OpenFile>()};
  struct stat status{};
  if (call.kind == Kind::question && heard.offset >= 0 &&
      !std::string_view(call.subject).starts_with("/dev/") &&
      fstatat(call.folder, call.subject, &status, 0) == 0 && !S_ISFIFO(status.st_mode))
    opened.descriptor = openat(call.folder, call.subject, flags);
  opened.file->is_placeholder = opened.descriptor < 0;
  if (opened.descriptor < 0) opened.descriptor = open_placeholder(flags);
  return opened;
}

Opened open_in_background(const Call& call, int flags, const Perform& perform) {
  if (record != nullptr) record->before_background_call(call);
  if (call.kind == Kind::question || !is_follower()) return open_for_real(perform);
  if ((flags & O_ACCMODE) != O_WRONLY) refuse_in_background(call);
  return {{}, open_placeholder(flags)};
}

Opened open_through_layers(const Call& call, int flags, const Perform& perform) {
  if (!is_main_thread) return open_in_background(call, flags, perform);
  if (is_follower()) {
    const std::optional<Answer> heard = ranks->hear(call.key());
    return heard ? open_as_follower(call, flags, *heard) : open_for_real(perform);
  }
  Opened opened = record != nullptr ? record->open(call, flags, perform) : open_for_real(perform);
  tell(call, opened.answer);
  if (!opened.file && ranks != nullptr && ranks->are_in_step())
    opened.file = std::make_shared<OpenFile>();
  return opened;
}

} // namespace

void install(Ranks& layer) {
  ranks = &layer;
  start();
  if (!layer.are_in_step()) return;
  // A launcher gives standard input to the lead alone.
  auto input = std::make_shared<OpenFile>();
  input->name = "standard input";
  input->is_shared = true;
  input->is_placeholder = layer.is_follower();
  divert_standard(STDIN_FILENO, std::move(input));
}

void install(Record& layer) {
  record = &layer;
  start();
}

void leave_ranks() { is_main_thread = false; }

bool is_forked_child() { return is_child; }

bool has_no_layers() { return !has_layers || is_child || OwnFiles::now(); }

bool is_direct_from(const char* path, const void* caller) {
  return has_no_layers() || path == nullptr || is_local(path) ||
         (ranks != nullptr && ranks->is_rank_aware(caller));
}

std::int64_t result_of(const Answer& answer, void* data) {
  std::ranges::copy(answer.data, static_cast<std::byte*>(data));
  return result_of(answer);
}

Answer ask(const Call& call, const Perform& perform) {
  const KeptErrno kept;
  const OwnFiles below;
  if (!is_main_thread) {
    if (call.kind == Kind::question) return perform();
    if (record != nullptr) record->before_background_call(call);
    return is_follower() ? Answer() : perform();
  }
  if (is_follower()) {
    std::optional<Answer> heard = ranks->hear(call.key());
    return heard ? std::move(*heard) : perform();
  }
  Answer answer = record != nullptr ? record->answer(call, perform) : perform();
  tell(call, answer);
  return answer;
}

Answer ask(OpenFile& file, int descriptor, Call call, const Perform& perform) {
  call.subject = file.name.c_str();
  const bool is_in_order = is_main_thread && !has_no_layers();
  const KeptErrno kept;
  const OwnFiles below;
  if (is_follower()) {
    if (auto heard = is_in_order && file.is_shared ? ranks->hear(call.key()) : std::nullopt) {
      if (!file.is_placeholder) lseek(descriptor, heard->offset, SEEK_SET);
      return std::move(*heard);
    }
    if (call.kind != Kind::question) return {};
    if (file.is_placeholder && call.name == std::string_view("read")) refuse_in_background(call);
    return perform();
  }
  if (!is_in_order) {
    file.before_unseen_use("used in a kernel or on another thread");
    return perform();
  }
  Answer answer = file.answer(descriptor, call, [&] {
    Answer performed = perform();
    performed.offset = lseek(descriptor, 0, SEEK_CUR);
    return performed;
  });
  if (file.is_shared) tell(call, answer);
  return answer;
}

Answer ask_to_open(const Call& call, int flags, const Perform& perform) {
  const KeptErrno kept;
  const OwnFiles below;
  Opened opened = open_through_layers(call, flags, [&] {
    Answer performed = perform();
    if (performed.result >= 0) performed.offset = lseek(int(performed.result), 0, SEEK_CUR);
    return performed;
  });
  if (opened.answer.result < 0) return opened.answer;
  opened.answer.result = opened.descriptor;
  if (opened.file) {
    opened.file->name = call.subject;
    opened.file->is_shared = ranks != nullptr && ranks->are_in_step();
  }
  track(opened.descriptor, std::move(opened.file));
  return opened.answer;
}

void share(const char* name, std::initializer_list<Place> places,
           const std::function<void()>& read) {
  if (has_no_layers() || !is_main_thread) return read();
  // A signature's spelling depends on the standard library, but the function's own name does not.
  std::string_view function(name);
  function = function.substr(0, function.find('('));
  const std::string own_name(function.substr(function.find_last_of(": ") + 1));
  const Answer answer = ask({own_name.c_str()}, [&] {
    read();
    Answer taken;
    for (const Place place : places) ByteWriter(taken.data).raw(place);
    return taken;
  });
  ByteReader reader(answer.data);
  for (const Place place : places) std::ranges::copy(reader.raw(place.size()), place.begin());
}

} // namespace hpcweave::outside
