#include "link_inputs.hpp"

#include "process.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELF.h>

#include <filesystem>
#include <set>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;
using llvm::expectedToOptional;
using llvm::StringRef;

/// The linker's options whose value is the next word, and no input.
constexpr StringRef options_with_value[] = {"-o",
                                            "-L",
                                            "-plugin",
                                            "-dynamic-linker",
                                            "-soname",
                                            "-h",
                                            "-Map",
                                            "-T",
                                            "-m",
                                            "-u",
                                            "-e",
                                            "-z",
                                            "-rpath",
                                            "-rpath-link",
                                            "--version-script",
                                            "--dynamic-list",
                                            "--dependency-file",
                                            "--defsym"};

constexpr StringRef stock_folders[] = {"/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"};
constexpr StringRef stock_names[] = {"libhpcweave_", "libstdc++", "libc++",  "libgcc",
                                     "libgomp",      "libomp",    "libmpi",  "libhdf5",
                                     "crtbegin",     "crtend",    "libasan", "libtsan"};

bool is_stock(const fs::path& file) {
  const auto starts_with_any = [](const std::string& text, const auto& starts) {
    return llvm::any_of(starts, [&](StringRef start) { return text.starts_with(start); });
  };
  return starts_with_any(file, stock_folders) || starts_with_any(file.filename(), stock_names);
}

/// The libraries that a shared library names, and the folders that it names for them.
std::pair<Words, Words> needs_of(StringRef bytes, const fs::path& origin) {
  using namespace llvm::ELF;
  const auto file = expectedToOptional(llvm::object::ELF64LEFile::create(bytes));
  if (!file || !file->getHeader().checkMagic() || file->getHeader().e_type != ET_DYN) return {};
  const auto entries = expectedToOptional(file->dynamicEntries());
  if (!entries) return {};
  const auto table = llvm::find_if(*entries, [](auto& it) { return it.getTag() == DT_STRTAB; });
  if (table == entries->end()) return {};
  const auto strings = expectedToOptional(file->toMappedAddr(table->getPtr()));
  if (!strings) return {};

  Words libraries, folders;
  const StringRef texts = bytes.substr(*strings - bytes.bytes_begin());
  for (const auto& entry : *entries) {
    const auto text = [&] { return texts.substr(entry.getVal()).split('\0').first; };
    if (entry.getTag() == DT_NEEDED) libraries.emplace_back(text());
    if (entry.getTag() == DT_RUNPATH || entry.getTag() == DT_RPATH)
      append(folders, split_list(llvm::join(llvm::split(text(), "$ORIGIN"), origin.string()), ':'));
  }
  return {libraries, folders};
}

class Reader {
public:
  explicit Reader(const Words& words) : words_(words) {
    for (auto word = words.begin(); word != words.end(); ++word)
      if (word->starts_with("-L")) folders_.push_back(value_of(word));
  }

  std::vector<LinkInput> read() && {
    bool is_static = false;
    for (auto word = words_.begin(); word != words_.end(); ++word) {
      if (*word == "-Bstatic" || *word == "-static" || *word == "-Bdynamic") {
        is_static = *word != "-Bdynamic";
      } else if (llvm::is_contained(options_with_value, *word)) {
        value_after(word);
      } else if (word->starts_with("-l")) {
        const std::string name = value_of(word);
        Words files{name.starts_with(':') ? name.substr(1) : "lib" + name + ".a"};
        if (!is_static && !name.starts_with(':')) files.insert(files.begin(), "lib" + name + ".so");
        add_first(files, folders_);
      } else if (!word->starts_with('-')) {
        add(*word);
      }
    }
    return std::move(inputs_);
  }

private:
  std::string value_after(Words::const_iterator& option) const {
    return option + 1 == words_.end() ? "" : *++option;
  }
  std::string value_of(Words::const_iterator& letter) const {
    return letter->size() > 2 ? letter->substr(2) : value_after(letter);
  }

  void add_first(const Words& files, const Words& folders) {
    for (const fs::path folder : folders)
      for (const std::string& file : files)
        if (llvm::sys::fs::is_regular_file((folder / file).string())) return add(folder / file);
  }

  void add(const std::string& name) {
    if (!llvm::sys::fs::is_regular_file(name)) return;
    const fs::path path = fs::canonical(name);
    if (!seen_.insert(path).second) return;
    auto file = llvm::MemoryBuffer::getFile(name, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
    if (!file) return;
    const bool stock = is_stock(path);
    if (const auto archive = expectedToOptional(llvm::object::Archive::create(**file)))
      return add_members(**archive, name, stock);

    auto [needed, folders] = needs_of((*file)->getBuffer(), path.parent_path());
    const bool is_shared =
        llvm::identify_magic((*file)->getBuffer()) == llvm::file_magic::elf_shared_object;
    inputs_.push_back({name, std::move(*file), false, is_shared, stock});
    if (stock) return;
    append(folders, folders_);
    for (const std::string& library : needed) add_first({library}, folders);
  }

  void add_members(const llvm::object::Archive& archive, const std::string& name, bool stock) {
    llvm::Error damage = llvm::Error::success();
    for (const llvm::object::Archive::Child& child : archive.children(damage))
      if (const auto member = expectedToOptional(child.getMemoryBufferRef()))
        inputs_.push_back({name + "(" + member->getBufferIdentifier().str() + ")",
                           llvm::MemoryBuffer::getMemBufferCopy(member->getBuffer()), true, false,
                           stock});
    llvm::consumeError(std::move(damage));
  }

  const Words& words_;
  Words folders_;
  std::set<fs::path> seen_;
  std::vector<LinkInput> inputs_;
};

Words library_folders_of(Words compiler) {
  compiler.push_back("-print-search-dirs");
  const std::string listing = output_of(compiler);
  Words folders =
      split_list(StringRef(listing).split("libraries: =").second.split('\n').first, ':');
  append(folders, split_list(environment_value("LIBRARY_PATH"), ':'));
  folders.push_back("/usr/local/lib"); // The linker's own.
  return folders;
}

} // namespace

Words linker_words(const Words& compiler, const CompilerArguments& arguments) {
  Words words;
  if (arguments.find("-static") && arguments.find("-static")->value.empty()) words = {"-static"};
  for (const Argument& argument : arguments) {
    if (argument.role == Role::object || argument.flag == "-Xlinker")
      words.push_back(argument.value);
    else if (argument.flag == "-Wl,")
      append(words, expand_response_files(split_list(argument.value, ',')));
    else if (argument.flag == "-l" || argument.flag == "-L" || argument.flag == "-shared")
      words.push_back(argument.flag + argument.value);
  }
  if (llvm::any_of(words, [](const std::string& word) { return word.starts_with("-l"); }))
    for (const std::string& folder : library_folders_of(compiler)) words.push_back("-L" + folder);
  return words;
}

std::vector<LinkInput> read_link_inputs(const Words& linker_words) {
  return Reader(linker_words).read();
}

} // namespace hpcweave::driver
