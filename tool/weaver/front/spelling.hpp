/// Writes types and functions as text: for people, for the compiler, and to tell instantiations
/// apart.
#pragma once

#include "weaver/front/source.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// In AspectC++'s format: "int &geo::Line::at(int,const char *) const".
std::string signature_of(const clang::FunctionDecl& function);
/// As in "int Grid::cells".
std::string signature_of_variable(const clang::ValueDecl& variable);

/// With its scopes and template arguments.
std::string name_of_class(const clang::CXXRecordDecl& record);

/// C++ that names `type` at `location` inside `owner`. Empty if nothing can, because a part of it
/// is declared later, is private or has no name. Without an owner, at the end of the unit.
std::optional<std::string> spell(const clang::ASTContext& ast, clang::QualType type,
                                 const clang::Decl* owner = nullptr,
                                 clang::SourceLocation location = {});

/// Like `spell`, but a part that is an argument of the template around `owner` gets the name of its
/// parameter.
std::optional<std::string> spell_through_parameters(clang::QualType type, const clang::Decl& owner,
                                                    clang::SourceLocation location);

/// What a using-declaration at `location` calls it. Empty for a member, a hidden friend, or one
/// that is declared later.
std::optional<std::string> qualified_name(const clang::FunctionDecl& function,
                                          const clang::Decl& owner, clang::SourceLocation location);

/// The column that the C++ text `types` yields, given its value in one instantiation.
Column make_column(const Source& source, std::string types, const clang::TemplateArgument& value);

/// The text of a type's mark, if it has one.
using MarkOf = llvm::function_ref<std::optional<std::string>(const clang::TagDecl&)>;
/// What `describe_all<with_marks>` writes for `value`.
std::string describe_with_marks(const clang::ASTContext& ast, const clang::TemplateArgument& value,
                                MarkOf mark_of);

/// Visits what `template_columns` makes columns of.
void for_each_column(
    const clang::Decl& owner,
    llvm::function_ref<void(const std::string& types, const clang::TemplateArgument& value)> visit);

/// A column for each template parameter that the code of `owner` can name.
std::vector<Column> template_columns(const Source& source, const clang::Decl& owner);

/// The definition that `function` was instantiated from, or else itself.
const clang::FunctionDecl& written_definition(const clang::FunctionDecl& function);

} // namespace hpcweave::weaver
