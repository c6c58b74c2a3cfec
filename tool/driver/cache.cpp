/// A recipe's *manifest* has the size of its last product, and lists the files that this was made
/// from. The product is named for the recipe and for their sizes and dates, so one that is out of
/// date is never found.

#include "cache.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <unistd.h>
#include <utime.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace hpcweave::driver {
namespace {

namespace fs = llvm::sys::fs;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

constexpr std::uint64_t most_bytes = std::uint64_t{4} << 30;

/// Empty if there is to be none.
std::string cache_folder() {
  if (const char* chosen = std::getenv("HPCWEAVE_BUILD_CACHE"))
    return *chosen ? std::filesystem::absolute(chosen) : "";
  llvm::SmallString<128> parent;
  const bool has_parent = llvm::sys::path::cache_directory(parent) && !parent.empty();
  return has_parent ? std::string(parent) + "/hpcweave" : "";
}

/// LLVM prunes only files with this prefix.
std::string file_for(const std::string& folder, const Words& words) {
  const std::string text = llvm::join(words, llvm::StringRef("\0", 1));
  return folder + "/llvmcache-" + llvm::utohexstr(llvm::xxh3_64bits(text));
}

std::string product_for(const std::string& folder, Words recipe, const Words& inputs) {
  for (const std::string& input : inputs) {
    fs::file_status status;
    if (fs::status(input, status)) continue;
    const auto date = status.getLastModificationTime().time_since_epoch().count();
    append(recipe, {input, std::to_string(status.getSize()), std::to_string(date)});
  }
  return file_for(folder, recipe) + ".product";
}

/// An empty product records a failure, which is tried again once it has been pruned.
std::optional<std::string> use(const std::string& product) {
  if (std::uint64_t size = 0; fs::file_size(product, size) || size == 0) return std::nullopt;
  utime(product.c_str(), nullptr);
  return product;
}

std::string size_of(const std::string& file) {
  std::uint64_t size = 0;
  return fs::file_size(file, size) ? "none" : std::to_string(size);
}

/// Whether the file is there, and would be whole after a crash.
bool reaches_disk(const std::string& path) {
  const File file(std::fopen(path.c_str(), "re"), std::fclose);
  return file && fsync(fileno(file.get())) == 0;
}

void prune(const std::string& folder) {
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.MaxSizeBytes = most_bytes;
  llvm::pruneCache(folder, policy);
}

} // namespace

std::optional<std::string> cached_file(const Words& recipe, Maker make) {
  const std::string folder = cache_folder();
  if (folder.empty() || fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all))
    return std::nullopt;

  const std::string manifest = file_for(folder, recipe);
  const auto listed = llvm::MemoryBuffer::getFile(manifest, /*IsText=*/true,
                                                  /*RequiresNullTerminator=*/false,
                                                  /*IsVolatile=*/true);
  if (listed) {
    utime(manifest.c_str(), nullptr);
    const auto [size, inputs] = (*listed)->getBuffer().split('\n');
    const std::string product = product_for(folder, recipe, split_list(inputs, '\n'));
    if (fs::exists(product) && size_of(product) == size) return use(product);
  }

  const File lock(std::fopen(manifest.c_str(), "ae"), std::fclose);
  if (!lock) return std::nullopt;
  prune(folder);
  if (!listed || fs::tryLockFile(fileno(lock.get()))) return std::nullopt;

  llvm::SmallString<128> unfinished;
  fs::createUniquePath(manifest + ".%%%%%%%%", unfinished, /*MakeAbsolute=*/false);
  const Words inputs = make(std::string(unfinished));
  const std::string product = product_for(folder, recipe, inputs);
  if (!reaches_disk(std::string(unfinished)) || fs::rename(unfinished, product))
    std::ofstream{product};
  std::ofstream(manifest) << size_of(product) << '\n' << llvm::join(inputs, "\n");
  return use(product);
}

} // namespace hpcweave::driver
