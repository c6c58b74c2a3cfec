#include "inputs.hpp"

#include "../refusal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>

namespace hpcweave::checkpoint {
namespace {

using hpcweave::detail::File;

/// Of the file or of the link to it. Unlike the time of modification, no program can set it.
std::int64_t last_change(const std::filesystem::path& path) {
  std::int64_t latest = 0;
  for (const std::optional<Status>& status : {status_of(path), status_of_link(path)})
    if (status) latest = std::max(latest, nanoseconds(status->st_ctim));
  return latest;
}

int open_in_memory(ByteView contents, const std::string& name) {
  const int descriptor = memfd_create("input", MFD_CLOEXEC);
  File(dup(descriptor), name).write(0, contents);
  return descriptor;
}

} // namespace

Inputs::Inputs(const std::string& checkpoint, History& history)
    : checkpoint_(checkpoint), folder_(resolved_path(AT_FDCWD, checkpoint.c_str()).parent_path()),
      history_(history) {}

// Relative, so that a run can move to another folder together with its files.
std::uint64_t Inputs::hash_of(const Path& path) const {
  const std::string text = path.lexically_relative(folder_);
  return XXH3_64bits(text.data(), text.size());
}

std::string Inputs::copy_of(const Path& path, const Signature& signature) const {
  return copy_prefix() +
         std::to_string(XXH3_64bits_withSeed(&signature, sizeof signature, hash_of(path)));
}

bool Inputs::is_touched(const Path& path) const {
  const std::set<std::uint64_t>& touched = history_.notes().touched;
  return touched.contains(hash_of(path)) || touched.contains(hash_of(followed(path)));
}

bool Inputs::is_changed_by_run(const Path& path) const {
  return is_touched(path) ||
         std::ranges::any_of(history_.notes().runs, [changed = last_change(path)](Period run) {
           return run.start < changed && changed < run.end;
         });
}

bool Inputs::is_edited(const Path& path) const {
  const std::optional<Status> status = status_of(path);
  return status && S_ISREG(status->st_mode) &&
         last_change(path) > history_.notes().runs.front().start && !is_changed_by_run(path);
}

bool Inputs::is_edited_folder(const Path& folder) const {
  std::error_code ignored;
  return is_directory(folder, ignored) && !equivalent(folder, folder_, ignored) &&
         !history_.notes().touched.contains(hash_of(folder / "*")) &&
         last_change(folder) > history_.notes().runs.front().start && !is_changed_by_run(folder);
}

std::uint64_t Inputs::digest_of(const Path& path, const Signature& signature) {
  auto& [digested, digest] = digests_[path];
  if (digested == signature) return digest;
  digested = signature;
  digest = 0;
  std::vector<char> piece(std::min<std::int64_t>(signature.size + 1, 1 << 20));
  for (std::ifstream file(path); file;) {
    file.read(piece.data(), std::ssize(piece));
    digest = XXH3_64bits_withSeed(piece.data(), file.gcount(), digest);
  }
  return digest;
}

bool Inputs::has_changed(const Path& path, bool is_exact) {
  const std::uint64_t key = hash_of(path) + is_exact;
  const std::optional<Event> earlier = history_.recall_question(key);
  if (earlier) history_.keep(*earlier);
  const std::optional<Status> status = status_of(path);
  if (!status || !S_ISREG(status->st_mode) || is_changed_by_run(path)) return false;
  Event event{Topic::question, key};
  const Signature signature = Signature::of(*status);
  ByteWriter(event.value)
      .value(is_exact || signature.size <= largest_digested ? digest_of(path, signature)
                                                            : std::uint64_t(signature.size));
  if (!earlier) history_.add(event);
  if (!earlier || earlier->value == event.value) return false;
  if (!first_changed_) first_changed_ = path;
  return true;
}

void Inputs::require_unchanged(const Path& path, const std::string& use) {
  if (has_changed(path, true))
    refuse_to_resume(checkpoint_, "it is from another problem: '" + path.string() +
                                      "' has changed since the run " + use +
                                      "; put it back as it was");
}

Bytes Inputs::remember(const Path& path, int descriptor) {
  const Signature signature = Signature::of(status_of(descriptor));
  Bytes remembered;
  ByteWriter(remembered).value(signature);
  const auto [known, is_new] = known_.try_emplace(path, Known{signature});
  if (!is_new && known->second.signature == signature) return remembered;

  known->second = {signature, signature.size <= std::min(largest_held, most_held - held_bytes_)};
  if (!known->second.is_held) return remembered;
  held_bytes_ += signature.size;
  remembered.resize(sizeof signature + signature.size);
  const ssize_t size = pread(descriptor, remembered.data() + sizeof signature, signature.size, 0);
  remembered.resize(sizeof signature + std::max<ssize_t>(size, 0));
  return remembered;
}

std::optional<int> Inputs::open_copy(const Path& path, ByteView remembered) {
  const auto signature = ByteReader(remembered).value<Signature>();
  const std::optional<Status> status = status_of(path);
  const bool had_commands = history_.notes().touched.contains(any_path);
  if (status && !is_touched(path) && !(had_commands && is_changed_by_run(path)))
    return std::nullopt;

  Known& known = known_[path];
  if (const ByteView contents = remembered.subspan(sizeof signature);
      !contents.empty() || signature.size == 0) {
    known = {signature, true, Bytes(contents.begin(), contents.end())};
    held_bytes_ += signature.size;
  }
  if (known.signature == signature && std::ssize(known.contents) == signature.size)
    return open_in_memory(known.contents, path);
  if (const int copy = open(copy_of(path, signature).c_str(), O_RDONLY | O_CLOEXEC); copy >= 0)
    return copy;
  if (status && Signature::of(*status) == signature) return std::nullopt;
  refuse_to_resume(checkpoint_, "the run has read '" + path.string() + "', which has since been " +
                                    (status ? "changed" : "removed") +
                                    " and was too large to keep; put it back as it was");
}

void Inputs::before_change(const Path& path) {
  history_.touch(hash_of(path));
  history_.touch(hash_of(path.parent_path() / "*"));
  // A folder takes its files along.
  for (auto input = known_.lower_bound(path);
       input != known_.end() && std::ranges::mismatch(path, input->first).in1 == path.end();
       ++input) {
    const auto& [file, known] = *input;
    const std::optional<Status> status = known.is_held ? std::nullopt : status_of(file);
    if (!status || Signature::of(*status) != known.signature) continue;
    const hpcweave::detail::PendingFile copy(copy_of(file, known.signature));
    std::error_code error; // a replay reports the copy's absence
    if (!exists(Path(copy.path()), error) &&
        copy_file(file, copy.draft(), std::filesystem::copy_options::overwrite_existing, error))
      copy.commit();
  }
}

std::vector<std::filesystem::path> paths_in(std::string_view command) {
  constexpr std::string_view separators = " \t\n<>|&;()=\"'`";
  std::vector<std::filesystem::path> paths;
  for (std::size_t end = 0, start = 0;
       (start = command.find_first_not_of(separators, end)) != command.npos;) {
    end = command.find_first_of(separators, start);
    std::filesystem::path path =
        resolved_path(AT_FDCWD, std::string(command.substr(start, end - start)).c_str());
    if (!path.native().starts_with("/proc/") && !path.native().starts_with("/sys/"))
      paths.push_back(std::move(path));
  }
  return paths;
}

} // namespace hpcweave::checkpoint
