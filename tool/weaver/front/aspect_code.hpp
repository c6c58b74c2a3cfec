/// What the C++ of the aspects asks of the program around it.
#pragma once

#include "weaver/front/matching.hpp"
#include "weaver/front/parse.hpp"
#include "weaver/front/walk.hpp"

namespace hpcweave::weaver {

/// `order` has the names of the aspects, outermost first.
Aspects aspects_of(const Parsed& parsed, llvm::ArrayRef<std::string> order,
                   Diagnostics& diagnostics);

/// Those of `aspect_files` that precede the source, but have errors there or call what it declares.
std::vector<std::string>
aspect_files_that_need_the_program(const Parsed& parsed, llvm::ArrayRef<std::string> aspect_files);

/// The closing braces of the classes that must befriend the aspects: those with a member that is
/// not public, and that an aspect file may name.
std::vector<TokenIndex> classes_open_to_aspects(const Source& source, const Program& program);

/// A member of `tjp` that advice cannot be compiled without, and that a join point does not have.
struct Lack {
  std::string member, way_out, instead = "none";
};
std::optional<Lack> find_lack(const BodyFacts& advice, const Subject& subject);

/// The member function that the advice was translated to. Null if that has failed.
const clang::FunctionDecl* function_of(const clang::ASTContext& ast,
                                       const AdviceDeclaration& advice);

} // namespace hpcweave::weaver
