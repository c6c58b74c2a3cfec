#include "standard_headers.hpp"

#include "cache.hpp"
#include "installation.hpp"
#include "process.hpp"
#include "weaver/precompile.hpp"
#include "weaving.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// Instantiations that every DSL's headers need, and that name none of hpcweave's types. Nothing
/// refers to this code.
constexpr const char* common_instantiations = R"(
namespace hpcweave_precompiled {
inline void use(std::span<const std::byte>, std::vector<std::byte>,
                std::vector<unsigned long> words, std::vector<double> reals, std::vector<long>,
                std::vector<unsigned>, std::vector<std::string>, std::optional<double>,
                std::optional<long>, std::function<void()>, std::function<void(bool)>,
                std::shared_ptr<void>, std::map<std::byte*, std::size_t>,
                std::variant<bool*, int*, long*, long long*, double*, std::string*>) {
  words.resize(std::span<const unsigned long>(words).size());
  words.resize(std::span<const double>(reals).size());
  std::ostringstream().str();
}
}
)";
constexpr std::array headers_of_common_instantiations{
    "functional", "map", "memory", "optional", "span", "sstream", "variant", "vector"};

/// Empty for a pipe, whose text can be read only once.
std::string text_of(const fs::path& path) {
  if (std::error_code error; !fs::is_regular_file(path, error)) return "";
  const auto file = llvm::MemoryBuffer::getFile(path.string());
  return file ? (*file)->getBuffer().str() : "";
}

StringRef after_comments(StringRef text) {
  for (;;) {
    text = text.ltrim();
    if (text.consume_front("/*"))
      text = text.split("*/").second;
    else if (text.starts_with("//") || text.starts_with("#pragma once"))
      text = text.split('\n').second;
    else
      return text;
  }
}

/// The standard headers that a source gets from the headers of hpcweave with which it opens.
class Opening {
public:
  explicit Opening(const std::string& source) { read_opening(source); }

  /// Includes them. `system_mark` is the line after which the reader takes code for a system
  /// header's.
  std::string text(const std::string& system_mark) const {
    std::string text;
    for (const std::string& name : standard_) text += "#include <" + name + ">\n";
    const auto is_included = [&](const char* name) { return standard_.contains(name); };
    if (llvm::all_of(headers_of_common_instantiations, is_included))
      text += system_mark + common_instantiations;
    return text;
  }

private:
  static bool is_standard(StringRef name) {
    return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == StringRef::npos;
  }

  void read_opening(const fs::path& file) {
    if (!seen_.insert(file.lexically_normal()).second) return;
    const std::string text = text_of(file);
    StringRef rest = text;
    rest.consume_front("\xEF\xBB\xBF");
    while ((rest = after_comments(rest)).consume_front("#include <")) {
      const auto [name, after] = rest.split('>');
      if (name.starts_with("hpcweave/"))
        read_own_header(name.str());
      else if (!is_standard(name))
        return;
      rest = after;
    }
    if (rest.consume_front("#include \""))
      read_opening(file.parent_path() / rest.split('"').first.str());
  }

  void read_own_header(const std::string& name) {
    const fs::path file = fs::path(include_folder()) / name;
    if (!seen_.insert(file).second) return;
    for (const std::string& line : split_list(text_of(file), '\n')) {
      StringRef included = line;
      if (!included.consume_front("#include <")) continue;
      included = included.split('>').first;
      if (included.starts_with("hpcweave/"))
        read_own_header(included.str());
      else if (is_standard(included))
        standard_.insert(included.str());
    }
  }

  std::set<fs::path> seen_;
  std::set<std::string> standard_;
};

/// All that tells apart what `flags` make of `text`, but for the compiler itself.
Words recipe_of(const std::string& text, Words flags) {
  const bool names_relative_folder = llvm::any_of(CompilerArguments(flags), [](const Argument& it) {
    return (it.flag == "-I" || it.flag.starts_with("-i") || it.flag == "--sysroot") &&
           !it.value.starts_with('/');
  });
  if (names_relative_folder) flags.push_back(fs::current_path());
  append(flags, {text, environment_value("CPATH")});
  return flags;
}

/// The names for which `header` tests with __has_include.
Words probed_by(const std::string& header) {
  static const llvm::Regex probe(R"(^(_next)? *\( *[<"]([^>"]+))");
  const std::string text = text_of(header);
  Words names;
  for (const StringRef rest : llvm::drop_begin(llvm::split(text, "__has_include")))
    if (llvm::SmallVector<StringRef> parts; probe.match(rest.split('\n').first, &parts))
      names.push_back(parts[2].str());
  return names;
}

/// Adds to `headers` the files in the searched `folders` that would matter if they existed: those
/// that would hide one, and those that one looks for.
Words with_absent_files(const Words& headers, const Words& folders) {
  std::set<std::string> files(headers.begin(), headers.end());
  for (const std::string& header : std::set(files)) {
    Words names = probed_by(header);
    for (const std::string& home : folders)
      if (StringRef name = header; name.consume_front(home + '/')) names.push_back(name.str());
    for (const std::string& name : names)
      for (const std::string& folder : folders) files.insert(folder + '/' + name);
  }
  return {files.begin(), files.end()};
}

Words header_folders(const CompilerArguments& flags) {
  Words folders = split_list(environment_value("CPATH"), ':');
  for (const Argument& it : flags)
    if (it.flag == "-I" || it.flag.starts_with("-i") || it.flag == "-stdlib++-isystem")
      folders.push_back(it.value);
  return folders;
}

/// From what g++ prints under -v.
Words header_folders(StringRef description) {
  const StringRef list = description.split("<...> search starts here:").second;
  Words folders;
  for (const StringRef line : llvm::split(list.split("End of search list").first, "\n "))
    if (!line.trim().empty()) folders.push_back(line.trim().str());
  return folders;
}

/// As is a link named g++ that leads to ccache, which caches nothing with a precompiled header.
bool is_launcher_in_disguise(const std::string& compiler) {
  const auto program = llvm::sys::findProgramByName(compiler);
  std::error_code ignored;
  return program && !StringRef(fs::canonical(*program, ignored).filename().native()).contains("++");
}

/// Other flags may write files, read a header first, or report on what the compiler reads. With -g
/// the object would depend on whether the header was precompiled, and -Werror could fail, since g++
/// forgets the `#pragma GCC diagnostic` of a precompiled header.
bool suits_precompiled_header(const Argument& flag) {
  static const llvm::Regex suitable(
      "^-([DUIOm].*|i(system|quote|dirafter).*|std=.*|W[a-z][a-z].*|w|pedantic|pipe|-param=.*|"
      "pthread|"
      "f(no-)?(openmp|openmp-simd|fp-contract=.*|(trapping|rounding)-math|math-errno|rtti|"
      "tree-vectorize|unroll-loops|omit-frame-pointer|pic|PIC|pie|PIE|visibility.*|"
      "trivial-auto-var-init=.*|builtin-.*|stack-protector.*|diagnostics-color.*))$");
  return suitable.match(flag.words.front()) && !flag.words.front().starts_with("-Werror");
}

} // namespace

weaver::WeaveRequest with_precompiled_headers(weaver::WeaveRequest request) {
  const std::string text = Opening(request.source).text(R"(# 1 "<hpcweave>" 3)");
  const CompilerArguments flags(request.parser_flags);
  if (text.empty() || flags.find("-include") || flags.find("-imacros") ||
      flags.find("-Xpreprocessor"))
    return request;

  Words recipe = recipe_of(text, request.parser_flags);
  // They tell what -march=native means on this machine.
  append(recipe, request.compiler.definitions);
  const auto precompiled = cached_file(recipe, [&](const std::string& output) {
    Words inputs =
        with_absent_files(weaver::precompile(request, text, output), header_folders(flags));
    // A new weaver may have a new Clang.
    inputs.push_back(fs::path(include_folder()).replace_filename("bin/hpcweave"));
    return inputs;
  });
  if (precompiled) append(request.parser_flags, {"-include-pch", *precompiled});
  return request;
}

void Prelude::write_to(const std::string& path) const {
  write_file(path, text);
  std::error_code ignored;
  if (precompiled) fs::create_symlink(*precompiled, path + ".gch", ignored);
}

std::optional<Prelude> prelude_for(const std::string& source, const Words& compiler,
                                   const Words& cxxflags, const CompilerArguments& arguments) {
  const std::string text = Opening(source).text("#pragma GCC system_header");
  if (text.empty()) return std::nullopt;

  if (is_launcher_in_disguise(compiler.front())) return std::nullopt;
  // Any other launcher shows here as a file.
  Words flags(compiler.begin() + 1, compiler.end());
  append(flags, cxxflags);
  for (const Argument& argument : arguments)
    if (argument.role == Role::general || argument.role == Role::parse)
      append(flags, argument.words);
  if (!llvm::all_of(CompilerArguments(flags), suits_precompiled_header)) return std::nullopt;

  const auto ask_compiler = [&](const Words& more, const std::string& input) {
    Words command{"env", "LC_ALL=C", compiler.front()};
    append(command, flags);
    append(command, more);
    return output_of(command, input);
  };
  // Its version, its header folders, and the flags that it adds or expands.
  const std::string description = ask_compiler({"-v", "-E", "-x", "c++", "-"}, "");
  llvm::SmallVector<StringRef> parser;
  if (!llvm::Regex("/[^ \n]*/cc1plus").match(description, &parser)) return std::nullopt;

  Words recipe = recipe_of(text, flags);
  recipe.push_back(description);
  const auto precompiled = cached_file(recipe, [&](const std::string& output) {
    const std::string listing =
        ask_compiler({"-H", "-w", "-x", "c++-header", "/dev/stdin", "-o", output}, text);
    Words inputs{parser.front().str()};
    for (const std::string& line : split_list(listing, '\n'))
      if (line.starts_with('.')) inputs.push_back(StringRef(line).split(' ').second.str());
    return with_absent_files(inputs, header_folders(description));
  });
  return Prelude{text, precompiled};
}

} // namespace hpcweave::driver
