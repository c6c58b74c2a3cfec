#include "installation.hpp"

#include "arithmetic.hpp"
#include "failure.hpp"
#include "process.hpp"
#include "weaver/weave.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <filesystem>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;

const fs::path& prefix() {
  static const fs::path program =
      llvm::sys::fs::getMainExecutable("", reinterpret_cast<void*>(&prefix));
  static const fs::path folder = program.parent_path().parent_path();
  return folder;
}

/// The words of a file that CMake wrote.
Words configured_words(const char* name) {
  const std::string path = prefix() / "share/hpcweave" / name;
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    throw Failure("cannot read '" + path + "': " + file.getError().message() +
                  "; bin, include, lib and share must be moved together");
  return split_quoted((*file)->getBuffer());
}

weaver::DeclaredFlags declared_by(const std::string& aspect_file) {
  std::optional<weaver::DeclaredFlags> declared = weaver::read_declared_flags(aspect_file);
  if (!declared) throw AlreadyReported();
  constexpr std::string_view variable = "${prefix}";
  for (Words* words : {&declared->cxxflags, &declared->libs, &declared->compiler})
    for (std::string& word : *words)
      if (const std::size_t at = word.find(variable); at != std::string::npos)
        word.replace(at, variable.size(), prefix().string());
  return *declared;
}

bool is_same_program(const std::string& one, const std::string& other) {
  const auto first = llvm::sys::findProgramByName(one),
             second = llvm::sys::findProgramByName(other);
  return first && second && llvm::sys::fs::equivalent(*first, *second);
}

std::string find_aspect(const std::string& name, const Words& folders) {
  if (name.ends_with(".ah") || name.find('/') != std::string::npos) {
    if (!fs::is_regular_file(name)) throw Failure("there is no aspect file '" + name + "'");
    return name;
  }
  const auto known = named_aspects(folders);
  if (const auto found = known.find(name); found != known.end()) return found->second;
  throw Failure("unknown aspect '" + name + "'; give the path of an .ah file, or one of: " +
                llvm::join(llvm::make_first_range(known), ", "));
}

} // namespace

std::string include_folder() { return prefix() / "include"; }

std::string aspect_folder() { return prefix() / "share/hpcweave/aspects"; }

BuildFlags build_flags(const Words& aspect_files) {
  BuildFlags flags{{"-I" + include_folder()}, {"-L" + (prefix() / "lib").string()}};
  append(flags.cxxflags, {"-isystem", include_folder() + "/hpcweave/maths/standard"});
  append(flags.cxxflags, configured_words("cxxflags"));
  for (const std::string& file : aspect_files) {
    const weaver::DeclaredFlags declared = declared_by(file);
    append(flags.cxxflags, declared.cxxflags);
    append(flags.libs, declared.libs);
  }
  append(flags.libs, configured_words("libs"));
  remove_inexact_flags(flags.cxxflags);
  return flags;
}

Words vectoriser_flags(const Words& compiler, const Words& arguments) {
  // Only an innermost loop is vectorised, so a kernel's loops over components must be unrolled.
  Words query = compiler;
  query.push_back("--version");
  if (output_of(query).find("Free Software Foundation") != std::string::npos)
    return {"--param=max-completely-peel-times=32", "--param=max-completely-peeled-insns=2000"};

  const auto is_our_clang = [](const std::string& word) {
    return is_same_program(word, HPCWEAVE_CLANG);
  };
  // That would vectorise in the linker, which does not load the plug-in.
  const auto asks_for_lto = [](const std::string& word) { return word.starts_with("-flto"); };
  if (llvm::none_of(compiler, is_our_clang) || llvm::any_of(compiler, asks_for_lto) ||
      llvm::any_of(arguments, asks_for_lto))
    return {};
  return {"-fpass-plugin=" + (prefix() / "lib/hpcweave/vectorise.so").string(),
          "-DHPCWEAVE_HAS_VECTORISE_PLUGIN"};
}

std::string checked_link_flag() { return "-B" + (prefix() / "lib/hpcweave/linker/").string(); }

Words choose_compiler(Words chosen, const Words& aspect_files) {
  if (chosen.empty()) chosen = split_quoted(environment_value("HPCWEAVE_CXX"));
  for (const std::string& file : aspect_files) {
    const Words needed = declared_by(file).compiler;
    if (needed.empty()) continue;
    if (chosen.empty()) chosen = needed;
    if (llvm::none_of(chosen, [&](const auto& word) { return is_same_program(word, needed[0]); }))
      throw Failure("the aspect '" + fs::path(file).stem().string() + "' needs the compiler " +
                    needed[0] + ", not " + shell_line(chosen) + "; name that one, or none");
  }
  return chosen.empty() ? configured_words("compiler") : chosen;
}

std::map<std::string, std::string> named_aspects(const Words& folders) {
  Words search_path = folders;
  append(search_path, split_list(environment_value("HPCWEAVE_ASPECT_PATH"), ':'));
  search_path.push_back(aspect_folder());

  std::map<std::string, std::string> files;
  for (const std::string& folder : search_path) {
    std::error_code absent; // As with PATH, a folder need not exist.
    for (const fs::path& file : fs::directory_iterator(folder, absent))
      if (file.extension() == ".ah") files.emplace(file.stem(), file);
  }
  return files;
}

Words find_aspects(const Words& lists, const Words& folders) {
  Words files;
  for (const std::string& name : split_list(llvm::join(lists, ","), ',')) {
    std::string file = find_aspect(name, folders);
    const auto is_same = [&](const std::string& other) { return fs::equivalent(file, other); };
    if (llvm::none_of(files, is_same)) files.push_back(std::move(file));
  }
  return files;
}

} // namespace hpcweave::driver
