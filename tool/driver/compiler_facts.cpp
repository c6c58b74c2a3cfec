#include "compiler_facts.hpp"

#include "process.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <filesystem>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr llvm::StringLiteral reply = "hpcweave_reply";

/// Whether it can change the compiler's own macros or folders. Those that write files cannot.
bool shapes_compiler(const Argument& argument) {
  const auto starts_with = [&](StringRef prefix) {
    return StringRef(argument.words.front()).starts_with(prefix);
  };
  const auto starts_with_any = [&](std::initializer_list<StringRef> prefixes) {
    return llvm::any_of(prefixes, starts_with);
  };
  return (argument.role == Role::general || argument.role == Role::parse) &&
         starts_with_any({"-m", "-f", "-O", "-D", "-U", "-B", "-std", "-ansi", "-undef", "-pthread",
                          "-nostdinc", "-target", "--target=", "--sysroot", "-isysroot",
                          "--gcc-"}) &&
         !starts_with_any({"-fdump", "-ftime", "-fopt-info", "-fsave", "-fdeps", "-fmodule"});
}

bool holds_any(const fs::path& folder, std::initializer_list<const char*> files) {
  return llvm::any_of(files, [&](const char* file) { return fs::exists(folder / file); });
}

/// The compiler may be a wrapper that adds folders, or use another standard library than the one
/// that Clang would pick.
void add_folders(const Words& folders, weaver::WeaveRequest& request) {
  if (!folders.empty()) request.parser_flags.push_back("-nostdlibinc");
  Words private_folders;
  for (const std::string& folder : folders) {
    const bool is_standard_library =
        holds_any(folder, {"cstddef", "bits/c++config.h", "backward_warning.h", "__config_site"});
    const bool is_private =
        holds_any(folder, {"syslimits.h", "stdnoreturn.h"}) && !holds_any(folder, {"stdio.h"});
    // Clang's headers would take GCC's for the C library's if those came first.
    append(is_private ? private_folders : request.parser_flags,
           {is_standard_library ? "-stdlib++-isystem" : "-idirafter", folder});
    if (is_standard_library || is_private) request.compiler.own_folders.push_back(folder);
  }
  append(request.parser_flags, private_folders);
}

/// Whether the flag names a processor that is an error to Clang. The parser can do without it,
/// since the program sees the compiler's macros.
bool names_unknown_processor(const llvm::Triple& triple, StringRef flag) {
  if (flag.ends_with("=native")) return false;
  if (triple.isAArch64())
    return flag.consume_front("-mcpu=") && !llvm::AArch64::parseCpu(flag.split('+').first);
  return triple.isX86() && flag.consume_front("-march=") &&
         llvm::X86::parseArchX86(flag) == llvm::X86::CK_None;
}

void add_target(const std::string& target, Words& flags) {
  const llvm::Triple triple(llvm::Triple::normalize(target));
  if (triple.getArch() == llvm::Triple::UnknownArch) return;
  flags.insert(flags.begin(), "--target=" + target);
  std::erase_if(flags, [&](StringRef flag) {
    // On x86, g++ takes -mcpu= for -mtune=.
    return (triple.isX86() && flag.starts_with("-mcpu=")) || names_unknown_processor(triple, flag);
  });
}

} // namespace

void describe_compiler(const Words& compiler, const Words& cxxflags,
                       const CompilerArguments& arguments, bool is_c,
                       weaver::WeaveRequest& request) {
  // Clang reads CPATH itself, and its folders must not turn into system folders.
  Words preprocess{"env", "-u", "CPATH", "LC_ALL=C"};
  append(preprocess, compiler);
  for (const CompilerArguments& list : {CompilerArguments(cxxflags), arguments})
    for (const Argument& argument : list)
      if (shapes_compiler(argument)) append(preprocess, argument.words);
  append(preprocess, {"-w", "-E", "-x", is_c ? "c" : "c++", "-"});
  if (is_c)
    for (Words* flags : {&preprocess, &request.parser_flags})
      std::erase_if(*flags,
                    [](StringRef it) { return it.starts_with("-std=") && it.contains('+'); });

  std::string probe;
  for (const StringRef test : weaver::feature_test_names)
    probe += ("#ifdef " + test + "\n#define " + reply + test + "\n#endif\n").str();
  Words query = preprocess, folders;
  append(query, {"-v", "-dM"});
  for (const std::string& text : split_list(output_of(query, probe), '\n')) {
    StringRef line = text;
    if (line.consume_front(("#define " + reply).str()))
      request.compiler.feature_tests.push_back(line.trim().str());
    else if (line.starts_with("#define "))
      request.compiler.definitions.push_back(text);
    else if (line.consume_front("Target: "))
      add_target(line.str(), request.parser_flags);
    else if (std::error_code error;
             line.starts_with(" /") && fs::is_directory(text.substr(1), error))
      folders.push_back(fs::canonical(text.substr(1)));
  }
  add_folders(folders, request);

  request.compiler.evaluate = [preprocess](const std::string& test) {
    const std::string output = output_of(preprocess, (reply + " " + test + "\n").str());
    unsigned long value = 0;
    StringRef rest = StringRef(output).rsplit(reply).second.ltrim();
    return rest.consumeInteger(10, value) ? 0 : value;
  };
}

} // namespace hpcweave::driver
