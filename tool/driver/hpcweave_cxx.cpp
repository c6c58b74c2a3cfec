/// hpcweave-c++: stands in for g++ or clang++, and weaves each C++ source before compiling it.

#include "arithmetic.hpp"
#include "build_plan.hpp"
#include "failure.hpp"
#include "kernel_report.hpp"
#include "link_check.hpp"
#include "link_inputs.hpp"
#include "process.hpp"
#include "standard_headers.hpp"
#include "weaving.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace hpcweave::driver {
namespace {

constexpr const char* help = R"(usage: hpcweave-c++ [options] [compiler] compiler-arguments...

Weaves each C++ source, then compiles and links with the real compiler.

  --aspects=A,B      names or .ah paths, outermost first; none gives the serial build
                     (default: $HPCWEAVE_ASPECTS)
  --aspect-path=DIR  look here for named aspects, before $HPCWEAVE_ASPECT_PATH
  --compiler=CXX     the real compiler (default: $HPCWEAVE_CXX, the one that an aspect needs,
                     or the one that built hpcweave)
  --summary-only     weave nothing and add no flags, but let kernels call into the sources
  --report           say of each kernel whether it is vectorised and tiled, or what to change
  --showme           print the commands instead of running them

Every other argument is the real compiler's.
)";

/// Set for the real compiler, so that a wrapper that is told to run itself stops at once.
constexpr const char* nesting_variable = "HPCWEAVE_INSIDE_WRAPPER";

struct Options {
  std::optional<Words> aspects;
  Words aspect_folders;
  Words compiler;
  bool summary_only = false;
  bool reports = false;
  bool show_only = false;
  bool help = false;
  Words arguments;
};

bool names_a_program(const std::string& word) {
  if (word.empty() || word.starts_with('-') || has_input_suffix(word)) return false;
  const auto path = llvm::sys::findProgramByName(word);
  return path && llvm::sys::fs::can_execute(*path);
}

Options parse_options(const Words& words) {
  Options options;
  Words launched; // A launcher is followed by the compiler, perhaps behind another launcher.
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    const std::string name = words[i].substr(0, equals);
    const auto value = [&] {
      if (equals != std::string::npos) return words[i].substr(equals + 1);
      if (++i == words.size()) throw Failure("missing value after '" + name + "'");
      return words[i];
    };
    if (name == "--aspects") {
      if (!options.aspects) options.aspects.emplace();
      options.aspects->push_back(value());
    } else if (name == "--aspect-path") {
      options.aspect_folders.push_back(value());
    } else if (name == "--compiler") {
      options.compiler = split_quoted(value());
    } else if (words[i] == "--summary-only") {
      options.summary_only = true;
    } else if (words[i] == "--report") {
      options.reports = true;
    } else if (words[i] == "--showme") {
      options.show_only = true;
    } else if (words[i] == "--help") {
      options.help = true;
    } else {
      (options.arguments.empty() && names_a_program(words[i]) ? launched : options.arguments)
          .push_back(words[i]);
    }
  }
  if (!launched.empty()) options.compiler = launched;
  if (!options.aspects) options.aspects = Words{environment_value("HPCWEAVE_ASPECTS")};
  return options;
}

void drop_inexact_flags(Options& options) {
  Words dropped = remove_inexact_flags(options.compiler);
  append(dropped, remove_inexact_flags(options.arguments));
  if (!dropped.empty())
    llvm::errs() << "hpcweave-c++: note: leaving out " << llvm::join(dropped, ", ")
                 << ", so that every layout gives the same bits\n";
}

Words command_line(const Words& compiler, const Words& arguments) {
  Words command = compiler;
  append(command, arguments);
  return command;
}

/// The real compiler sees only the woven copies, so it cannot make this check itself.
void protect_inputs(const Build& build, const Words& inputs) {
  for (const char* flag : {"-o", "-MF"})
    if (const Argument* output = build.arguments.find(flag))
      refuse_to_overwrite(output->value, inputs);
}

void show(const Build& build) {
  const std::filesystem::path scratch = "SCRATCH";
  for (const Argument* source : sources_to_weave(build)) {
    Words command{"hpcweave", "--aspects=" + llvm::join(build.aspect_files, ",")};
    append(command, {"--compiler=" + shell_line(build.compiler), source->value});
    append(command, {"-o", woven_path(build, *source, scratch), "--"});
    for (const Argument* flag : build.arguments.with_role(Role::parse))
      append(command, flag->words);
    llvm::outs() << shell_line(command) << '\n';
  }
  for (const Argument* source : sources_to_summarise(build))
    llvm::outs() << shell_line({"cp", source->value, woven_path(build, *source, scratch)}) << '\n';
  for (const Words& arguments : plan_compiler_runs(build, scratch))
    llvm::outs() << shell_line(command_line(build.compiler, arguments)) << '\n';
}

using WovenSources = std::vector<std::pair<const Argument*, std::string>>;

using MistakeFinders = std::vector<std::function<std::string()>>;

WovenSources weave_sources(const Build& build, MistakeFinders& finders) {
  const std::vector<const Argument*> sources = sources_to_weave(build);
  if (sources.empty()) return {};
  weaver::WeaveRequest request =
      weave_request(build.aspect_files, build.compiler, build.flags.cxxflags, build.arguments);
  WovenSources woven;
  for (const Argument* source : sources) {
    request.source = source->value == "-" ? "/dev/stdin" : source->value;
    if (source->value == "-") request.parser_flags.insert(request.parser_flags.begin(), "-iquote.");
    weaver::WeaveResult result = weaver::weave(with_precompiled_headers(request));
    if (!result.ok) throw AlreadyReported();
    refuse_inexact_directives(result.files_read);
    protect_inputs(build, result.files_read);
    woven.emplace_back(source, std::move(result.text));
    if (result.find_mistakes) finders.push_back(std::move(result.find_mistakes));
  }
  return woven;
}

int run_compiler(const Words& compiler, const Words& arguments, const ScratchFolder& scratch) {
  const Words command = command_line(compiler, arguments);
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  if (llvm::sys::commandLineFitsWithinSystemLimits(words.front(), words)) return run(command);

  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const std::string& word : arguments) {
    llvm::sys::printArg(stream, word, /*Quote=*/true);
    stream << '\n';
  }
  const std::string response_file = scratch.path() / "arguments";
  write_file(response_file, text);
  return run(command_line(compiler, {"@" + response_file}));
}

int run_plan(const Build& build, const Words& more_flags, const ScratchFolder& scratch) {
  Build extended = build;
  extended.arguments.append(more_flags);
  for (const Words& arguments : plan_compiler_runs(extended, scratch.path()))
    if (const int status = run_compiler(build.compiler, arguments, scratch)) return status;
  return 0;
}

/// A g++ that fuses products loses instructions only for the units in which it does.
int compile_exactly(Build build, Words more_flags, const ScratchFolder& scratch) {
  const Words outputs = binary_outputs(build.arguments);
  // A precompiled header needs the macros of the units that use it.
  const bool has_cxx = llvm::any_of(build.arguments, [](const Argument& it) {
    return it.is_cxx_source() || it.language == "c++-header";
  });
  if (build.is_summary_only || !has_cxx || outputs.empty())
    return run_plan(build, more_flags, scratch);

  // Under link-time optimisation the instructions are chosen too late for a second try.
  if (!build.arguments.find("-flto")) {
    const int status = run_plan(build, command_line(more_flags, {mark_fused_products}), scratch);
    if (llvm::none_of(outputs, has_fused_products)) return status;
    for (const std::string& output : outputs) std::filesystem::remove(output);
    if (status != 0) return status;
    append(more_flags, command_line(without_fused_instructions, {"-w"}));
    build.preludes.clear();
  } else if (fuses_products(build.compiler)) {
    append(more_flags, without_fused_instructions);
  }
  return run_plan(build, more_flags, scratch);
}

/// If the compiler fails over a mistake in advice, our message takes the place of its pages.
int compile_and_explain(const Build& build, Words more_flags, const MistakeFinders& finders,
                        const ScratchFolder& scratch) {
  if (finders.empty()) return compile_exactly(build, more_flags, scratch);
  const auto is_about_colour = [](const Argument& it) {
    return llvm::StringRef(it.words.front()).contains("color");
  };
  if (llvm::errs().has_colors() && llvm::none_of(build.arguments, is_about_colour))
    more_flags.emplace_back("-fdiagnostics-color=always");
  HeldMessages messages(scratch.path() / "messages");
  const int status = compile_exactly(build, more_flags, scratch);
  if (status != EXIT_FAILURE) return status;
  for (const auto& find_mistakes : finders)
    if (std::string mistakes = find_mistakes(); !mistakes.empty()) {
      messages.replace_by(std::move(mistakes));
      break;
    }
  return status;
}

LinkCheck check_program(const Build& build, const WovenSources& woven,
                        const ScratchFolder& scratch) {
  if (!build.arguments.links() || build.arguments.find("-r")) return {};
  Words inputs = linker_words(build.compiler, build.arguments);
  for (const Argument* source : build.arguments.with_role(Role::source)) {
    const bool is_replaced = llvm::is_contained(llvm::make_first_range(woven), source);
    inputs.push_back(is_replaced ? woven_path(build, *source, scratch.path()).string()
                                 : source->value);
  }
  return check_link(inputs);
}

using Preludes = std::map<std::string, Prelude>;

/// By the names of the sources that have one.
Preludes find_preludes(const Build& build) {
  if (build.is_summary_only || build.arguments.preprocesses_only()) return {};
  // The dependencies of a source that is not woven come from the run that compiles it.
  if (build.aspect_files.empty() && !build.arguments.with_role(Role::dependency).empty()) return {};
  Preludes preludes;
  for (const Argument* source : build.arguments.with_role(Role::source))
    if (source->is_cxx_source())
      if (auto prelude =
              prelude_for(source->value, build.compiler, build.flags.cxxflags, build.arguments))
        preludes.emplace(source->value, std::move(*prelude));
  return preludes;
}

Build with_preludes(Build build, const Preludes& preludes, const ScratchFolder& scratch) {
  for (const auto& [source, prelude] : preludes) {
    const std::string header =
        scratch.path() / ("prelude-" + std::to_string(build.preludes.size()) + ".hpp");
    prelude.write_to(header);
    build.preludes[source] = header;
  }
  return build;
}

int carry_out(const Build& build, bool reports) {
  for (const Argument* source : build.arguments.with_role(Role::source))
    protect_inputs(build, {source->value});
  // Weaving comes before there is any file that an interrupt or a crash could leave behind.
  MistakeFinders finders;
  WovenSources woven = weave_sources(build, finders);
  for (const Argument* source : sources_to_summarise(build)) {
    const Words cxxflags = source->is_cxx_source() ? build.flags.cxxflags : Words();
    woven.emplace_back(source, summarised_text(*source, build.compiler, cxxflags, build.arguments));
  }
  const Preludes preludes = find_preludes(build);

  const ScratchFolder scratch;
  for (const auto& [source, text] : woven) {
    const std::filesystem::path path = woven_path(build, *source, scratch.path());
    create_directory(path.parent_path());
    write_file(path, text);
  }
  const LinkCheck check = check_program(build, woven, scratch);
  const Build complete = with_preludes(build, preludes, scratch);
  const int status = compile_and_explain(complete, check.compiler_options(), finders, scratch);
  if (status != 0) llvm::errs() << check.doubts;
  if (status == 0 && reports) report_kernels(complete, scratch.path());
  return status;
}

Build build_for(Options options) {
  if (options.summary_only)
    return {
        choose_compiler(options.compiler, {}), {}, {}, CompilerArguments(options.arguments), true};
  const Words aspect_files = find_aspects(*options.aspects, options.aspect_folders);
  options.compiler = choose_compiler(options.compiler, aspect_files);
  drop_inexact_flags(options);
  const BuildFlags flags = build_flags(aspect_files);
  if (llvm::is_contained(flags.cxxflags, "-frtti")) std::erase(options.arguments, "-fno-rtti");
  Build build{options.compiler, aspect_files, flags, CompilerArguments(options.arguments)};
  append(build.flags.cxxflags, vectoriser_flags(build.compiler, options.arguments));
  for (const Argument* source : build.arguments.with_role(Role::source)) {
    append(build.flags.cxxflags, floating_point_environment_flags(source->value));
    append(build.flags.cxxflags, maths_declaration_flags(source->value, flags.cxxflags));
  }
  return build;
}

int wrap(const Words& words) {
  if (!environment_value(nesting_variable).empty())
    throw Failure("the real compiler is hpcweave-c++ itself; name g++, clang++ or the like");
  setenv(nesting_variable, "1", /*overwrite=*/1);

  const Options options = parse_options(expand_response_files(words));
  if (options.help) {
    llvm::outs() << help;
    return 0;
  }
  Build build = build_for(options);
  if (!options.show_only) return carry_out(build, options.reports);

  if (!build.aspect_files.empty()) build.flags.libs.push_back(checked_link_flag());
  if (options.arguments.empty()) {
    Words command = command_line(build.compiler, build.flags.cxxflags);
    llvm::outs() << shell_line(command_line(command, build.flags.libs)) << '\n';
  } else {
    show(build);
  }
  return 0;
}

} // namespace
} // namespace hpcweave::driver

int main(int argc, char** argv) {
  using namespace hpcweave::driver;
  return exit_status_of("hpcweave-c++", [&] { return wrap(Words(argv + 1, argv + argc)); });
}
