#include "compiler_arguments.hpp"

#include "failure.hpp"

#include <algorithm>
#include <filesystem>

namespace hpcweave::driver {
namespace {

enum class Form {
  alone,    // -c
  joined,   // -std=c++20
  separate, // -Xlinker word
  either,   // -DNAME or -D NAME
};

struct FlagGroup {
  Role role;
  Form form;
  std::string_view names;
};

// The longest name that fits an argument decides. A flag needs an entry only if its role is not
// general, its value is a word of its own, or a shorter name here would claim it.
constexpr FlagGroup flag_groups[] = {
    {Role::stage, Form::alone, "-c -S -E -M -MM -fsyntax-only"},
    {Role::output, Form::either, "-o"},
    {Role::dependency, Form::alone, "-MD -MMD -MP -MG"},
    {Role::dependency, Form::either, "-MF -MT -MQ"},
    {Role::parse, Form::either,
     "-D -U -I -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix "
     "-iwithprefixbefore -isysroot --sysroot -stdlib++-isystem"},
    {Role::parse, Form::joined,
     "-std= -stdlib= --gcc-toolchain= --gcc-install-dir= --target= -O -march= -mcpu= -mavx "
     "-mno-avx -msse -mno-sse -fconstexpr-depth= -ftemplate-depth="},
    {Role::parse, Form::alone,
     "-ansi -undef -nostdinc -nostdinc++ -pthread -fopenmp -fexceptions -fno-exceptions -frtti "
     "-fno-rtti -fsigned-char -funsigned-char -fchar8_t -fno-char8_t -fshort-enums -fshort-wchar "
     "-fms-extensions -fno-access-control -fno-operator-names -ffreestanding -ffast-math "
     "-fno-fast-math -fmath-errno -fno-math-errno -fpic -fPIC -fpie -fPIE -m32 -m64 -mssse3 -mfma "
     "-mno-fma -mbmi -mbmi2 -mpopcnt -mlzcnt -mf16c -maes -mpclmul -mrdrnd"},
    {Role::link, Form::either, "-l -L -T"},
    {Role::link, Form::joined, "-Wl, -static -shared -fuse-ld= --ld-path= -rtlib= --rtlib="},
    {Role::link, Form::separate, "-Xlinker -u -e -z -rpath"},
    {Role::link, Form::alone,
     "-r -s -rdynamic -pie -no-pie -nostdlib -nodefaultlibs -nostartfiles"},
    {Role::general, Form::either, "-x -B -MJ"},
    {Role::general, Form::joined, "-mavx256- -msse2avx -flto"},
    {Role::general, Form::separate,
     "-A -Xassembler -Xclang -Xpreprocessor -Xanalyzer -mllvm -target -arch -include-pch "
     "-imultilib -imultiarch -aux-info -dumpbase -dumpbase-ext -dumpdir -specs -wrapper --param "
     "--config --serialize-diagnostics -resource-dir"},
};

struct Synonym {
  std::string_view name;
  std::string_view short_name;
};

constexpr Synonym synonyms[] = {
    {"--compile", "-c"},         {"--assemble", "-S"},       {"--preprocess", "-E"},
    {"--dependencies", "-M"},    {"--output", "-o"},         {"--language", "-x"},
    {"--define-macro", "-D"},    {"--undefine-macro", "-U"}, {"--include-directory", "-I"},
    {"--include", "-include"},   {"--imacros", "-imacros"},  {"--library-directory", "-L"},
    {"--for-linker", "-Xlinker"}};

constexpr std::string_view cxx_suffixes = ".cpp .cc .cxx .c++ .cp .C .CPP";
constexpr std::string_view other_source_suffixes =
    ".c .i .ii .s .S .sx .f .F .for .f90 .F90 .f95 .f03 .f08 .m .mm .cu .ll .bc";
constexpr std::string_view header_suffixes = ".h .hh .hp .hpp .hxx .h++ .H .HPP .tcc";

bool has_suffix(std::string_view path, std::string_view suffixes) {
  const std::string suffix = std::filesystem::path(path).extension();
  return std::ranges::count(split_list(suffixes, ' '), suffix) > 0;
}

bool has_source_suffix(std::string_view path) {
  return has_suffix(path, cxx_suffixes) || has_suffix(path, other_source_suffixes) ||
         has_suffix(path, header_suffixes);
}

/// Respells long flags, and what -Wp hands to the preprocessor, as the flags that they stand for.
Words in_short_spelling(const std::string& word) {
  if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,")) {
    Words parts = split_list(word.substr(4), ',');
    parts.insert(parts.begin() + 1, "-MF");
    return parts;
  }
  if (word.starts_with("-Wp,-D") || word.starts_with("-Wp,-U") || word.starts_with("-Wp,-I"))
    return split_list(word.substr(4), ',');
  if (word.starts_with("--std=")) return {word.substr(1)};

  const std::size_t equals = word.find('=');
  const auto* synonym = std::ranges::find(synonyms, word.substr(0, equals), &Synonym::name);
  if (synonym == std::end(synonyms)) return {word};
  Words respelled{std::string(synonym->short_name)};
  if (equals != std::string::npos) respelled.push_back(word.substr(equals + 1));
  return respelled;
}

struct KnownFlag {
  std::string name;
  Role role = Role::general;
  Form form = Form::joined;
};

KnownFlag known_flag(const std::string& word) {
  static const std::vector<KnownFlag> flags = [] {
    std::vector<KnownFlag> all;
    for (const FlagGroup& group : flag_groups)
      for (std::string& name : split_list(group.names, ' '))
        all.push_back({std::move(name), group.role, group.form});
    return all;
  }();
  KnownFlag best;
  for (const KnownFlag& flag : flags) {
    const bool may_join = flag.form == Form::joined || flag.form == Form::either;
    const bool fits = may_join ? word.starts_with(flag.name) : word == flag.name;
    if (fits && flag.name.size() > best.name.size()) best = flag;
  }
  return best;
}

} // namespace

bool Argument::is_cxx_source() const {
  return role == Role::source &&
         (language == "none" ? has_suffix(value, cxx_suffixes) : language == "c++");
}

bool Argument::is_c_source() const {
  return role == Role::source && (language == "none" ? has_suffix(value, ".c") : language == "c");
}

bool Argument::is_preprocessed_cxx() const {
  return role == Role::source &&
         (language == "none" ? has_suffix(value, ".ii") : language == "c++-cpp-output");
}

CompilerArguments::CompilerArguments(const Words& words) {
  Words pending(words.rbegin(), words.rend());
  const auto take = [&] {
    std::string word = std::move(pending.back());
    pending.pop_back();
    return word;
  };

  std::string language = "none";
  while (!pending.empty()) {
    const Words respelled = in_short_spelling(take());
    pending.insert(pending.end(), respelled.rbegin(), respelled.rend());
    const std::string word = take();

    if (word == "-" || !word.starts_with('-')) {
      const bool is_source = language != "none" || word == "-" || has_source_suffix(word);
      arguments_.push_back({is_source ? Role::source : Role::object, "", word, {word}, language});
      continue;
    }

    const KnownFlag flag = known_flag(word);
    Argument argument{flag.role, flag.name, word.substr(flag.name.size()), {word}};
    if (argument.value.empty() && (flag.form == Form::separate || flag.form == Form::either)) {
      if (pending.empty()) throw Failure("missing value after '" + word + "'");
      argument.value = take();
      argument.words.push_back(argument.value);
    }
    if (flag.name == "-x")
      language = argument.value;
    else
      arguments_.push_back(std::move(argument));
  }
}

void CompilerArguments::append(const Words& flags) {
  const CompilerArguments more(flags);
  arguments_.insert(arguments_.end(), more.begin(), more.end());
}

const Argument* CompilerArguments::find(std::string_view flag) const {
  const Argument* last = nullptr;
  for (const Argument& argument : arguments_)
    if (argument.flag == flag) last = &argument;
  return last;
}

std::vector<const Argument*> CompilerArguments::with_role(Role role) const {
  std::vector<const Argument*> found;
  for (const Argument& argument : arguments_)
    if (argument.role == role) found.push_back(&argument);
  return found;
}

bool CompilerArguments::links() const {
  // A header on the command line is precompiled, and gives the linker nothing.
  const auto reaches_linker = [](const Argument& argument) {
    if (argument.role != Role::source)
      return argument.role == Role::object || argument.flag == "-l";
    return argument.language == "none" ? !has_suffix(argument.value, header_suffixes)
                                       : !argument.language.ends_with("-header");
  };
  return with_role(Role::stage).empty() && std::ranges::any_of(arguments_, reaches_linker);
}

bool has_input_suffix(std::string_view path) {
  return has_source_suffix(path) || has_suffix(path, ".o .obj .lo .a .so") ||
         path.find(".so.") != std::string_view::npos;
}

} // namespace hpcweave::driver
