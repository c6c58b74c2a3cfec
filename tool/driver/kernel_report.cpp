#include "kernel_report.hpp"

#include "failure.hpp"
#include "process.hpp"
#include "report/report.hpp"
#include "weaving.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace hpcweave::driver {
namespace {

namespace fs = std::filesystem;

report::IsUsers outside(Words folders) {
  return [folders = std::move(folders),
          known = std::map<std::string, bool>()](const std::string& file) mutable {
    const auto [answer, is_new] = known.try_emplace(file);
    if (is_new && !file.empty()) {
      // The headers of a build tree are links, which must not be followed.
      std::error_code ignored;
      const std::string folder = fs::weakly_canonical(fs::absolute(file).parent_path(), ignored);
      answer->second = llvm::none_of(
          folders, [&](const std::string& it) { return (folder + "/").starts_with(it + "/"); });
    }
    return answer->second;
  };
}

} // namespace

void report_kernels(const Build& build, const fs::path& scratch) {
  const weaver::Compiler compiler =
      weave_request({}, build.compiler, build.flags.cxxflags, build.arguments).compiler;
  const auto defines = [&](const std::string& macro) {
    return llvm::any_of(compiler.definitions, [&](const std::string& definition) {
      return definition.starts_with("#define " + macro + " ");
    });
  };
  if (!defines("__OPTIMIZE__")) {
    llvm::errs() << "hpcweave-c++: remark: no kernel is vectorised; compile with -O3\n";
    return;
  }

  Words not_users = compiler.own_folders;
  append(not_users, {"/usr/include", fs::canonical(include_folder())});
  const report::IsUsers is_users = outside(not_users);
  const report::Evidence evidence{defines("__clang__") ? report::Dialect::clang
                                                       : report::Dialect::gcc,
                                  scratch / "report.o", scratch / "report.loops"};
  for (const Argument* source : build.arguments.with_role(Role::source)) {
    if (!source->is_cxx_source()) continue;
    Words command = build.compiler;
    append(command, plan_side_run(build, *source, scratch));
    append(command, evidence.flags());
    fs::remove(evidence.loops);
    if (run(command) != 0) throw Failure("cannot compile '" + source->value + "' for the report");
    llvm::errs() << report::report_on(evidence, is_users);
  }
}

} // namespace hpcweave::driver
