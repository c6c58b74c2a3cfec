/// Finds all that could be a join point in the code that will be compiled: outside templates, and
/// in each instantiation. What is never evaluated at run time has none.
#pragma once

#include "weaver/front/source.hpp"

namespace hpcweave::weaver {

struct Occurrence {
  Pointcut::Kind kind;
  /// What is called or executed. Null for a call that is none in this instantiation, such as a
  /// built-in operator.
  const clang::FunctionDecl* function = nullptr;
  /// The call, the loop, the built-in operation or the use of a variable.
  const clang::Stmt* statement = nullptr;
  /// The declaration that holds it: a function, a lambda's call operator, a variable or a field.
  const clang::Decl* owner = nullptr;
  /// The `a != b` or `a < b` that the compiler made this call of.
  const clang::CXXRewrittenBinaryOperator* rewritten = nullptr;
  /// The language makes this call, and there is no text to weave it into.
  bool is_hidden = false;
  /// A pragma applies to the loop.
  bool has_directive = false;
  /// OpenMP needs it as it is written.
  bool is_bound_by_openmp = false;
  /// The variable is the operand of an assignment, `++` or `--`.
  bool is_assigned = false;
};

struct Program {
  /// Enclosing ones first.
  std::vector<Occurrence> occurrences;
  /// Those with a body, lambdas' call operators among them.
  std::vector<const clang::FunctionDecl*> functions;
  /// Each body and initialiser, after the declaration that it belongs to.
  std::vector<std::pair<const clang::Decl*, const clang::Stmt*>> code;
  /// Those that are not dependent.
  std::vector<const clang::CXXRecordDecl*> classes;
  std::vector<const clang::CXXRecordDecl*> class_templates;
  /// The functions, variables and fields whose code was instantiated from a template.
  std::vector<const clang::Decl*> instantiated_code;
};

/// `instantiations` are the functions, classes and variables that the parser instantiated. Uses of
/// variables and built-in operators are many, so they are found only `with_data`.
Program walk(const Source& source, llvm::ArrayRef<const clang::Decl*> instantiations,
             bool with_data);

/// The classes alone, and also those with errors in them.
Program walk_classes(const Source& source);

/// The class of `this` in the code of `owner`. Null if there is none, or a lambda cannot reach it.
clang::QualType this_type(const clang::Decl& owner);

/// The text of an expression or statement. That of an implicit call is its object's.
clang::SourceRange written_range(const clang::Stmt& code);

/// The expression as it is written, without the conversions and temporaries around it.
const clang::Expr* as_written(const clang::Expr* expression);

/// A call of a conversion function that is not spelled out.
bool is_implicit_conversion(const clang::Stmt* statement);

/// That, or a call of `operator->`.
bool is_implicit_call(const clang::Stmt* statement);

bool is_current_location(const clang::CallExpr& call);

bool is_in_lambda_class(const clang::Decl& declaration);

/// Visits `root` and all in it that is evaluated in the same function: not the bodies of lambdas.
void for_each_own_statement(const clang::Stmt* root,
                            llvm::function_ref<void(const clang::Stmt&)> visit);

} // namespace hpcweave::weaver
