#include "build_plan.hpp"

#include "failure.hpp"

#include <algorithm>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;

bool is_woven(const Build& build, const Argument& source) {
  // Configure scripts preprocess text that is not C++, so -E cannot weave.
  return !build.aspect_files.empty() && source.is_cxx_source() &&
         !build.arguments.preprocesses_only();
}

bool is_summarised(const Build& build, const Argument& source) {
  if (build.arguments.preprocesses_only() || source.value == "-" || is_woven(build, source))
    return false;
  const bool links_with_any_aspects = std::ranges::any_of(build.arguments, [](const Argument& it) {
    return it.flag == "-D" && it.value.starts_with("HPCWEAVE_NEVER_WOVEN");
  });
  return (source.is_cxx_source() || source.is_c_source()) &&
         (build.is_summary_only || links_with_any_aspects || !build.aspect_files.empty());
}

/// Whether the compiler gets a file of ours in its place.
bool is_replaced(const Build& build, const Argument& source) {
  return is_woven(build, source) || is_summarised(build, source);
}

fs::path own_folder(const Build& build, const Argument& source, const fs::path& scratch) {
  return scratch / std::to_string(&source - &*build.arguments.begin());
}

/// The arguments of one run.
class Run {
public:
  void add(const Words& words) { append(words_, words); }
  void add_file(const std::string& path, const std::string& language) {
    if (language != language_) add({"-x", language});
    language_ = language;
    add({path});
  }
  Words take() { return std::move(words_); }

private:
  Words words_;
  std::string language_ = "none";
};

/// Each source needs flags of its own, so each gets a run, and the last of these also links.
class Planner {
public:
  Planner(const Build& build, const fs::path& scratch)
      : build_(build), arguments_(build.arguments), scratch_(scratch) {}

  std::vector<Words> plan() const {
    const std::vector<const Argument*> sources = arguments_.with_role(Role::source);
    if (sources.size() > 1 && arguments_.find("-o") && !arguments_.links())
      throw Failure("-o cannot name the outputs of several sources");

    std::vector<Words> runs;
    for (const Argument* source : sources) {
      if (is_replaced(build_, *source) && (arguments_.find("-MD") || arguments_.find("-MMD")))
        runs.push_back(dependency_run(*source));
      if (source != sources.back()) runs.push_back(early_run(*source));
    }
    runs.push_back(last_run(sources.empty() ? nullptr : sources.back()));
    return runs;
  }

  Words side_run(const Argument& source) const {
    Run run = start_run(&source);
    for (const Argument& argument : arguments_)
      if (argument.role == Role::general || argument.role == Role::parse) run.add(argument.words);
    add_source(run, source);
    return run.take();
  }

private:
  std::string early_object(const Argument& source) const {
    return own_folder(build_, source, scratch_) += ".o";
  }

  /// Our flags come first, so that the user's override them.
  Run start_run(const Argument* source) const {
    Run run;
    if (!source) return run;
    if (source->is_cxx_source() || source->is_preprocessed_cxx()) run.add(build_.flags.cxxflags);
    if (build_.preludes.contains(source->value))
      run.add({"-include", build_.preludes.at(source->value)});
    if (is_replaced(build_, *source)) {
      // The woven text finds its neighbours, and is named, as if it lay in the source's place.
      const std::string home = fs::path(source->value).remove_filename();
      const std::string away = own_folder(build_, *source, scratch_) / "";
      run.add({"-iquote", home.empty() ? "." : home, "-ffile-prefix-map=" + away + "=" + home});
    }
    return run;
  }

  /// Forcing the aspect files in makes the compiler list them, and whatever they include.
  void add_aspects_as_dependencies(Run& run) const {
    for (const std::string& file : build_.aspect_files) run.add({"-include", file});
  }

  void add_flag(Run& run, const Argument& flag, const Argument* source) const {
    if (flag.role != Role::dependency || !source || !is_replaced(build_, *source))
      run.add(flag.words);
  }

  void add_source(Run& run, const Argument& source) const {
    if (arguments_.lists_dependencies_only() && source.is_cxx_source())
      add_aspects_as_dependencies(run);
    const bool replaced = is_replaced(build_, source);
    run.add_file(replaced ? woven_path(build_, source, scratch_).string() : source.value,
                 source.language);
  }

  /// What -MD asks for, taken from the user's text: the woven text has its headers inlined.
  Words dependency_run(const Argument& source) const {
    Run run;
    if (source.is_cxx_source()) run.add(build_.flags.cxxflags);
    for (const Argument& argument : arguments_) {
      if (argument.flag == "-MD" || argument.flag == "-MMD") continue;
      if (argument.role == Role::general || argument.role == Role::parse ||
          argument.role == Role::dependency)
        run.add(argument.words);
    }
    if (is_woven(build_, source)) add_aspects_as_dependencies(run);
    run.add({arguments_.find("-MMD") ? "-MM" : "-M"});
    name_dependency_file(run, source);
    run.add_file(source.value, source.language);
    return run.take();
  }

  /// Spells out the names that the compiler would derive from the user's command line.
  void name_dependency_file(Run& run, const Argument& source) const {
    const Argument* output = arguments_.find("-o");
    fs::path target = output ? output->value : fs::path(source.value).stem().string() + ".o";
    if (!arguments_.find("-MT") && !arguments_.find("-MQ")) run.add({"-MQ", target});
    if (!arguments_.find("-MF")) run.add({"-MF", target.replace_extension(".d")});
  }

  Words early_run(const Argument& source) const {
    Run run = start_run(&source);
    for (const Argument& argument : arguments_)
      if (!argument.is_file() && argument.role != Role::link && argument.role != Role::output)
        add_flag(run, argument, &source);
    if (arguments_.links()) run.add({"-c", "-o", early_object(source)});
    add_source(run, source);
    return run.take();
  }

  Words last_run(const Argument* source) const {
    Run run = start_run(source);
    const bool links = arguments_.links();
    for (const Argument& argument : arguments_) {
      if (&argument == source)
        add_source(run, argument);
      else if (argument.role == Role::object)
        run.add_file(argument.value, "none");
      else if (argument.role != Role::source)
        add_flag(run, argument, source);
      else if (links)
        run.add_file(early_object(argument), "none");
    }
    if (links && !arguments_.find("-r"))
      for (const Argument& library : CompilerArguments(build_.flags.libs)) {
        if (library.is_file())
          run.add_file(library.value, "none");
        else
          run.add(library.words);
      }
    return run.take();
  }

  const Build& build_;
  const CompilerArguments& arguments_;
  const fs::path& scratch_;
};

} // namespace

std::vector<const Argument*> sources_to_weave(const Build& build) {
  std::vector<const Argument*> sources = build.arguments.with_role(Role::source);
  for (const Argument* source : sources)
    if (source->is_preprocessed_cxx() && !build.aspect_files.empty())
      throw Failure("'" + source->value + "' is preprocessed, so it cannot be woven; " +
                    "give the source that it came from");
  std::erase_if(sources, [&](const Argument* source) { return !is_woven(build, *source); });
  return sources;
}

std::vector<const Argument*> sources_to_summarise(const Build& build) {
  std::vector<const Argument*> sources = build.arguments.with_role(Role::source);
  std::erase_if(sources, [&](const Argument* source) { return !is_summarised(build, *source); });
  return sources;
}

Words binary_outputs(const CompilerArguments& arguments) {
  if (!arguments.links() && (!arguments.find("-c") || arguments.with_role(Role::stage).size() > 1))
    return {};
  if (const Argument* output = arguments.find("-o")) return {output->value};
  if (arguments.links()) return {"a.out"};
  Words objects;
  for (const Argument* source : arguments.with_role(Role::source))
    objects.push_back(fs::path(source->value).stem() += ".o");
  return objects;
}

fs::path woven_path(const Build& build, const Argument& source, const fs::path& scratch) {
  return own_folder(build, source, scratch) / fs::path(source.value).filename();
}

std::vector<Words> plan_compiler_runs(const Build& build, const fs::path& scratch) {
  return Planner(build, scratch).plan();
}

Words plan_side_run(const Build& build, const Argument& source, const fs::path& scratch) {
  return Planner(build, scratch).side_run(source);
}

} // namespace hpcweave::driver
