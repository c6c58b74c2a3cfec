/// hpcweave: weaves one source file, or prints the flags that the woven file needs.

#include "arithmetic.hpp"
#include "failure.hpp"
#include "installation.hpp"
#include "link_check.hpp"
#include "standard_headers.hpp"
#include "weaving.hpp"

#include <clang/Basic/Version.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>

namespace hpcweave::driver {
namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;

constexpr const char* overview = R"(weaves aspects into a C++ source file

  hpcweave --aspects=A,B app.cpp -o woven.cpp [-- compiler flags]
  c++ $(hpcweave --aspects=A,B --cxxflags) woven.cpp $(hpcweave --aspects=A,B --libs)
)";

struct Options {
  cl::OptionCategory category{"Weaving options"};
  cl::cat ours{category};
  cl::opt<std::string> source{cl::Positional, cl::desc("source [-- compiler flags]"), ours};
  cl::opt<std::string> output{"o", cl::desc("The woven file (default: standard output)"),
                              cl::value_desc("file"), cl::Prefix, ours};
  cl::list<std::string> aspects{"aspects", cl::desc("Names or .ah paths, outermost first"),
                                cl::value_desc("a,b"), ours};
  cl::list<std::string> aspect_folders{
      "aspect-path", cl::desc("Look here for named aspects, before $HPCWEAVE_ASPECT_PATH"),
      cl::value_desc("folder"), ours};
  cl::opt<std::string> database{"p", cl::desc("Take flags from this compile_commands.json"),
                                cl::value_desc("file or folder"), ours};
  cl::opt<std::string> compiler{"compiler",
                                cl::desc("Use this compiler's headers (default: $HPCWEAVE_CXX)"),
                                cl::value_desc("command"), ours};
  cl::opt<bool> cxxflags{"cxxflags", cl::desc("Print the flags that compile a woven file"), ours};
  cl::opt<bool> libs{"libs", cl::desc("Print the flags that link a woven program"), ours};
  cl::opt<bool> check_program{
      "check-program",
      cl::desc("Check the woven files after --, and print the flags that let them link"), ours};
  cl::opt<bool> list_aspects{"list-aspects", cl::desc("Print the aspects that have a name"), ours};
  cl::opt<bool> list_join_points{"list-join-points",
                                 cl::desc("Print what matched, where and in which order"), ours};
};

clang::tooling::CompileCommand find_compile_command(fs::path database, const fs::path& source) {
  using namespace clang::tooling;
  if (is_directory(database)) database /= "compile_commands.json";
  std::string error;
  const auto commands =
      JSONCompilationDatabase::loadFromFile(database.string(), error, JSONCommandLineSyntax::Gnu);
  if (!commands) throw Failure("cannot read '" + database.string() + "': " + error);
  std::vector<CompileCommand> found = commands->getCompileCommands(source.string());
  if (found.empty() || found.front().CommandLine.empty())
    throw Failure("'" + database.string() + "' has no command for '" + source.string() + "'");
  return std::move(found.front());
}

/// One weave, as the command line describes it.
struct Job {
  std::string source;
  std::string output;
  Words aspect_files;
  Words compiler;
  Words flags;
};

/// The command's flags hold paths relative to its folder, so the job moves there.
void adopt_compile_command(Job& job, const std::string& database) {
  const auto anchor = [](std::string& path) { path = fs::absolute(path); };
  job.source = fs::absolute(job.source).lexically_normal();
  if (!job.output.empty() && job.output != "-") anchor(job.output);
  std::ranges::for_each(job.aspect_files, anchor);

  const clang::tooling::CompileCommand command = find_compile_command(database, job.source);
  fs::current_path(command.Directory);
  if (job.compiler.empty()) job.compiler = {command.CommandLine.front()};
  job.flags.insert(job.flags.begin(), command.CommandLine.begin() + 1, command.CommandLine.end());
}

void weave(const Job& job, bool list_join_points) {
  refuse_to_overwrite(job.output, {job.source});
  weaver::WeaveRequest request =
      weave_request(job.aspect_files, job.compiler, build_flags(job.aspect_files).cxxflags,
                    CompilerArguments(expand_response_files(job.flags)));
  request.source = job.source;
  request.list_join_points = list_join_points;
  request.warns_of_idle_advice = true;
  const weaver::WeaveResult result = weaver::weave(with_precompiled_headers(request));
  if (!result.ok) throw AlreadyReported();
  if (!job.aspect_files.empty()) refuse_inexact_directives(result.files_read);
  if (const std::string mistakes = result.find_mistakes ? result.find_mistakes() : "";
      !mistakes.empty()) {
    llvm::errs() << mistakes;
    throw AlreadyReported();
  }

  refuse_to_overwrite(job.output, result.files_read);
  llvm::outs() << result.join_point_list;
  if (!job.output.empty() || !list_join_points)
    write_file(job.output.empty() ? "-" : job.output, result.text);
}

int run_tool(int argc, char** argv) {
  Options options;
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  cl::HideUnrelatedOptions(options.category);
  cl::SetVersionPrinter([](llvm::raw_ostream& out) {
    out << "hpcweave " HPCWEAVE_VERSION " (Clang " CLANG_VERSION_STRING ")\n";
  });
  cl::ParseCommandLineOptions(int(dashes - argv), argv, overview);

  const Words folders(options.aspect_folders.begin(), options.aspect_folders.end());
  if (options.list_aspects) {
    for (const auto& [name, file] : named_aspects(folders))
      llvm::outs() << llvm::left_justify(name, 12) << ' ' << file << '\n';
    return 0;
  }

  Job job{options.source, options.output,
          find_aspects({options.aspects.begin(), options.aspects.end()}, folders),
          split_quoted(options.compiler), Words(dashes == end ? end : dashes + 1, end)};
  if (options.cxxflags || options.libs) {
    const BuildFlags flags = build_flags(job.aspect_files);
    Words wanted;
    if (options.cxxflags) append(wanted, flags.cxxflags);
    if (options.libs) append(wanted, flags.libs);
    if (options.libs && !job.aspect_files.empty()) wanted.push_back(checked_link_flag());
    llvm::outs() << shell_line(wanted) << '\n';
    return 0;
  }

  if (options.check_program) {
    if (!job.source.empty() || job.flags.empty())
      throw Failure("give the program's files after --");
    llvm::outs() << shell_line(check_link(job.flags).compiler_options()) << '\n';
    return 0;
  }

  if (job.source.empty()) throw Failure("no source file; see hpcweave --help");
  if (!options.database.empty()) adopt_compile_command(job, options.database);
  job.compiler = choose_compiler(job.compiler, job.aspect_files);
  weave(job, options.list_join_points);
  return 0;
}

} // namespace
} // namespace hpcweave::driver

int main(int argc, char** argv) {
  using namespace hpcweave::driver;
  return exit_status_of("hpcweave", [&] {
    return is_linker_name(argv[0]) ? stand_in_for_linker(argv[0], Words(argv + 1, argv + argc))
                                   : run_tool(argc, argv);
  });
}
