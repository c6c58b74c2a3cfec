/// How the serial code meets the outside world, for the aspects that run that code more than once.
///
/// This library stands in for the C library's functions on files, folders and commands. Each call
/// becomes a `Call`, which the lead rank alone performs. Its `Answer` then goes through two layers:
/// a `Record` may keep it, or give an earlier run's in its place, and `Ranks` tell it to the other
/// ranks, the followers. So a follower changes nothing outside, and never needs to see a file.
#pragma once

#include <hpcweave/dsl/bytes.hpp>

#include <fcntl.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace hpcweave::outside {

enum class Kind {
  question, ///< changes nothing outside
  effect,
  removal,
  renaming,
  command, ///< may change anything
};

struct Call {
  const char* name = ""; ///< of the function
  Kind kind = Kind::question;
  /// What it is about: a path, or the text of a command.
  const char* subject = "";
  const char* new_path = "";
  /// Where relative paths start.
  int folder = AT_FDCWD;

  /// Tells calls apart, alike in every process and build.
  std::uint64_t key() const;
};

struct Answer {
  std::int64_t result = 0;
  int error = 0; ///< errno, if the result is negative
  /// Where a call on a descriptor has left it, if it has a position.
  std::int64_t offset = -1;
  Bytes data = {};

  void pack(Bytes& bytes) const;
  static Answer unpack(ByteView bytes);
};

/// Makes the call for real.
using Perform = std::function<Answer()>;

/// What the program has opened, under one descriptor or several. It ends with the last of them.
class OpenFile {
public:
  virtual ~OpenFile() = default;

  /// For a call on `descriptor` by the lead's serial code.
  virtual Answer answer(int /*descriptor*/, const Call& /*call*/, const Perform& perform) {
    return perform();
  }
  /// From any thread. Returns as `write` does, or as `pwrite` if there is an `offset`.
  virtual long write(int descriptor, ByteView bytes, std::optional<std::int64_t> offset);
  /// Before `descriptor` is used in a way that has no Answer, such as from another thread.
  virtual void before_unseen_use(const char* /*how*/) {}

  std::string name; ///< as the program gave it
  /// Whether the followers have it open too.
  bool is_shared = false;
  /// Whether its descriptors refer to /dev/null, in place of the file.
  bool is_placeholder = false;
};

struct Opened {
  Answer answer;
  int descriptor = -1;
  /// Null if calls on it need no more than the system does.
  std::shared_ptr<OpenFile> file = {};
};

/// For a `perform` whose result is a new descriptor.
inline Opened open_for_real(const Perform& perform) {
  Answer answer = perform();
  const int descriptor = int(answer.result);
  return {std::move(answer), descriptor};
}

/// The layer that remembers answers across runs. It exists on the lead rank alone.
class Record {
public:
  virtual ~Record() = default;

  virtual Answer answer(const Call& call, const Perform& perform) = 0;
  /// Likewise, for a call whose result is a new descriptor with those `flags`.
  virtual Opened open(const Call& call, int flags, const Perform& perform) = 0;
  /// Before another thread than the main one opens a file or has an effect. Such a call has no
  /// place in the order of the others.
  virtual void before_background_call(const Call& call) = 0;
};

/// The layer that passes the lead's answers on. Ranks need not all make a call.
class Ranks {
public:
  virtual ~Ranks() = default;

  virtual bool is_follower() const = 0;
  /// Whether there are other ranks that run the main thread's present code too.
  virtual bool are_in_step() const = 0;
  /// On the lead.
  virtual void tell(std::uint64_t key, const Answer& answer) = 0;
  /// On a follower. Nothing if the lead does not make this call, which is then the follower's own.
  virtual std::optional<Answer> hear(std::uint64_t key) = 0;

  /// Collective. Gives each rank the floating-point flags of all.
  virtual void merge_flags() = 0;
  /// Collective, before the process ends without running its handlers.
  virtual void leave(int status) = 0;

  /// Whether the call that returns to `caller` comes from code that knows about ranks itself.
  virtual bool is_rank_aware(const void* caller) const = 0;
  /// Whether what is written to a terminal at `descriptor` ends up on one.
  virtual bool reaches_terminal(int descriptor) const = 0;
};

/// These are called on the main thread.
void install(Ranks& ranks);
void install(Record& record);
/// From now on the main thread's calls involve no other rank, like those of any other thread.
void leave_ranks();

/// All that is open, by descriptor.
std::map<int, std::shared_ptr<OpenFile>> open_files();
/// A new descriptor of /dev/null.
int open_placeholder(int flags);
/// Makes all descriptors of `file` refer to what `other` does.
void replace(const OpenFile& file, int other);
/// Has `file` take all calls on `descriptor`, which is 0, 1 or 2, and on its streams.
void divert_standard(int descriptor, std::shared_ptr<OpenFile> file);

} // namespace hpcweave::outside
