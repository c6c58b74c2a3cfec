#include "replay.hpp"

#include "refusal.hpp"
#include "stores.hpp"

#include <fcntl.h>

#include <filesystem>

namespace hpcweave::checkpoint {
namespace {

std::string described(const std::string& arguments) {
  return arguments.empty() ? "none" : "[" + arguments + "]";
}

} // namespace

template <class Work> auto Replay::refusing_on_error(const Work& work) const {
  try {
    return work();
  } catch (const Error& error) {
    refuse_to_resume(path_, error.what());
  }
}

Replay::Replay(std::string path) : path_(std::move(path)) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path_, ignored))
    refuse_to_resume(path_, "it is not a regular file");
  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse_to_resume(path_, std::strerror(errno));
  file_.emplace(descriptor, path_);
  header_ = refusing_on_error([&] { return read_header(path_); });
  log_.emplace(header_.log.blocks,
               [this](std::uint64_t block) { return read(header_.log, block); });
}

void Replay::check_arguments(const std::string& arguments) const {
  if (header_.arguments != arguments)
    refuse_to_resume(path_, "it is from a run with other options: " + described(header_.arguments) +
                                ", where this one has " + described(arguments));
}

Bytes Replay::read(const Part& part, std::uint64_t block) const {
  return refusing_on_error([&] { return read_block(*file_, part, block); });
}

std::optional<Entry> Replay::next_entry() {
  const std::optional<Tag> tag = log_->peek();
  return tag ? std::optional(entry_of(*tag)) : std::nullopt;
}

ByteView Replay::take_next() {
  return refusing_on_error([&] { return log_->take(); });
}

ByteView Replay::take(Tag tag, std::uint64_t step) {
  return refusing_on_error([&] {
    if (log_->peek() != tag) went_another_way(step);
    return log_->take();
  });
}

void Replay::check_opening(const Collectives& tasks) const {
  if (header_.opening.checksum == 0 || checksum_of_stores(tasks) == header_.opening.checksum)
    return;
  std::string cause = "it is from another problem: the fields differ after step " +
                      std::to_string(header_.opening.steps) +
                      ", so an input or a parameter has changed";
  if (header_.unrecorded_steps > 0)
    cause += "; if none has, maths functions round differently now, so set the file's attribute "
             "opening_checksum to 0";
  refuse_to_resume(path_, cause);
}

void Replay::restore() {
  refusing_on_error([&] {
    // In version 1, where kernels were deferred, the program may have gone on to read a clock.
    for (; const auto tag = log_->peek(); log_->take())
      if (entry_of(*tag) != Entry::input) went_another_way(header_.step);
    restore_stores(*file_, header_.stores);
  });
}

void Replay::went_another_way(std::uint64_t step) const {
  refuse_to_resume(path_, "it is from another problem: at step " + std::to_string(step) + " of " +
                              std::to_string(header_.step) +
                              " the program does not do what it did then");
}

} // namespace hpcweave::checkpoint
