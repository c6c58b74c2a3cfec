#include "weaving.hpp"

#include "compiler_facts.hpp"
#include "failure.hpp"
#include "installation.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;

Words flags_that_bear_on_parsing(const CompilerArguments& arguments) {
  Words flags;
  for (const Argument* argument : arguments.with_role(Role::parse))
    if (argument->flag != "-idirafter") append(flags, argument->words);
  for (const Argument& argument : arguments)
    if (argument.flag == "-Xpreprocessor" && !argument.value.starts_with("-M"))
      append(flags, argument.words);
  return flags;
}

bool compiles_as_c(const Argument& source, const Words& compiler) {
  const auto is_for_cxx = [](const std::string& word) {
    const std::string name = fs::path(word).filename();
    return !word.starts_with('-') && llvm::Regex("[+][+]|cxx|CC|icp[cx]").match(name);
  };
  return source.language == "c" || (source.is_c_source() && llvm::none_of(compiler, is_for_cxx));
}

/// Tells <hpcweave/detail/weave_check.hpp> which aspects a unit has, in whatever order.
std::string aspect_signature(const Words& aspect_files) {
  if (aspect_files.empty()) return "";
  std::uint64_t signature = 0;
  for (const std::string& path : aspect_files) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) throw Failure("cannot read '" + path + "': " + file.getError().message());
    signature += llvm::xxh3_64bits((*file)->getBuffer());
  }
  return "#define HPCWEAVE_WOVEN_WITH aspects_" + llvm::utohexstr(signature) + "\n";
}

} // namespace

weaver::WeaveRequest weave_request(const Words& aspect_files, const Words& compiler,
                                   const Words& cxxflags, const CompilerArguments& arguments,
                                   bool is_c) {
  weaver::WeaveRequest request;
  request.aspect_files = aspect_files;
  request.shipped_aspects = aspect_folder();
  request.prologue = aspect_signature(aspect_files);
  // The join points are in hpcweave's headers, even where those lie in /usr/include.
  request.parser_flags = {"--no-system-header-prefix=hpcweave/", "-x", is_c ? "c" : "c++"};
  // These are errors to Clang alone.
  append(request.parser_flags, {"-Wno-c++11-narrowing", "-Wno-register"});
  // Lets Clang read GCC's omp.h, where this attribute has an argument, if it has none of its own.
  request.parser_flags.push_back("-D__malloc__(...)=__malloc__");
  // The compiler may come with flags, as in CXX="g++ -DNDEBUG".
  append(request.parser_flags,
         flags_that_bear_on_parsing(CompilerArguments({compiler.begin() + 1, compiler.end()})));
  append(request.parser_flags, flags_that_bear_on_parsing(CompilerArguments(cxxflags)));
  append(request.parser_flags, flags_that_bear_on_parsing(arguments));
  describe_compiler(compiler, cxxflags, arguments, is_c, request);
  // These folders come after the compiler's own, which have just been added in the same way.
  for (const CompilerArguments& list : {CompilerArguments({compiler.begin() + 1, compiler.end()}),
                                        CompilerArguments(cxxflags), arguments})
    for (const Argument& argument : list)
      if (argument.flag == "-idirafter") append(request.parser_flags, argument.words);
  return request;
}

std::string summarised_text(const Argument& source, const Words& compiler, const Words& cxxflags,
                            const CompilerArguments& arguments) {
  const auto file = llvm::MemoryBuffer::getFile(source.value);
  if (!file) throw Failure("cannot read '" + source.value + "': " + file.getError().message());
  llvm::StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");

  weaver::WeaveRequest request =
      weave_request({}, compiler, cxxflags, arguments, compiles_as_c(source, compiler));
  request.source = source.value;
  std::string opening;
  llvm::raw_string_ostream(opening).write_escaped(source.value);
  return "#line 1 \"" + opening + "\"\n" + text.str() + weaver::summary_of_plain_unit(request);
}

void refuse_to_overwrite(const std::string& output, const Words& inputs) {
  if (!fs::is_regular_file(output)) return;
  const auto input = llvm::find_if(
      inputs, [&](const std::string& path) { return llvm::sys::fs::equivalent(output, path); });
  if (input != inputs.end())
    throw Failure("the output '" + output + "' would overwrite the input '" + *input + "'");
}

void write_file(const std::string& path, const std::string& text) {
  const auto write = [&](llvm::raw_ostream& stream) {
    stream << text;
    return llvm::Error::success();
  };
  // Renaming a finished file into place would replace a link, a pipe or a device.
  if (fs::is_symlink(path) || fs::is_other(path)) {
    std::error_code error;
    llvm::raw_fd_ostream stream(path, error);
    if (error) throw Failure("cannot write '" + path + "': " + error.message());
    stream << text;
  } else if (llvm::Error error = llvm::writeToOutput(path, write)) {
    throw Failure("cannot write " + llvm::toString(std::move(error)));
  }
}

} // namespace hpcweave::driver
