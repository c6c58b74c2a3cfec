#include "knowledge.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

struct ForbiddenNames {
  HazardKind effect;
  llvm::StringLiteral functions;
  llvm::StringLiteral scopes; ///< Classes and namespaces, none of whose functions may be called.
};

constexpr ForbiddenNames forbidden[] = {
    {HazardKind::input_output,
     "printf fprintf dprintf vprintf vfprintf vdprintf wprintf fwprintf __printf_chk __fprintf_chk "
     "print println puts fputs putc fputc putchar perror scanf fscanf vscanf vfscanf getc fgetc "
     "getchar fgets ungetc fopen fdopen freopen tmpfile fclose fflush fread fwrite fseek rewind "
     "open openat creat close read write pread pwrite lseek fsync rename unlink mkdir rmdir "
     "system popen putchar_unlocked getchar_unlocked putwchar getwchar fputws fwscanf wscanf",
     "basic_ofstream basic_ifstream basic_fstream basic_filebuf basic_osyncstream"},
    {HazardKind::random_numbers,
     "rand srand random srandom drand48 lrand48 mrand48 srand48 seed48 random_shuffle arc4random "
     "getrandom getentropy",
     "random_device"},
    {HazardKind::hidden_state,
     "strtok setenv putenv unsetenv setlocale atexit chdir signal fesetround fesetenv", ""},
    {HazardKind::clock, "time clock gettimeofday clock_gettime timespec_get now", ""},
    {HazardKind::early_exit, "exit _exit _Exit quick_exit longjmp siglongjmp pthread_exit", ""},
};

/// The C headers whose functions, but for those above, touch only their operands.
constexpr llvm::StringLiteral self_contained_headers =
    "math.h mathcalls.h mathcalls-helper-functions.h cmathcalls.h string.h strings.h stdlib.h "
    "stdio.h ctype.h wchar.h errno.h inttypes.h locale.h new cxxabi_init_exception.h";

bool is_listed(llvm::StringRef name, llvm::StringRef list) {
  return !name.empty() && llvm::is_contained(llvm::split(list, ' '), name);
}

llvm::StringRef name_of(const NamedDecl& declaration) {
  llvm::StringRef name = declaration.getIdentifier() ? declaration.getName() : "";
  name.consume_front("__builtin_");
  return name;
}

llvm::StringRef scope_name(const Decl& declaration) {
  const auto* scope = dyn_cast<NamedDecl>(declaration.getDeclContext());
  return scope ? name_of(*scope) : "";
}

bool is_in_standard_library(const Decl& declaration) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope))
      if (space->isStdNamespace() || name_of(*space) == "__gnu_cxx") return true;
  return false;
}

bool is_standard_class(QualType type, llvm::StringRef names) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record && is_in_standard_library(*record) && is_listed(name_of(*record), names);
}

/// The marks of <hpcweave/parallel_safe.hpp>.
constexpr llvm::StringLiteral vouch_mark = "hpcweave.parallel_safe";
constexpr llvm::StringLiteral kernel_mark = "hpcweave.runs_in_kernels";

template <class Attributes> bool include_mark(const Attributes& attributes, llvm::StringRef mark) {
  return llvm::any_of(attributes, [&](const Attr* attribute) {
    const auto* suppress = dyn_cast<SuppressAttr>(attribute);
    return suppress && llvm::is_contained(suppress->diagnosticIdentifiers(), mark);
  });
}

/// Clang does not hand this attribute on from one declaration of a function to the next.
bool has_mark(const Decl& declaration, llvm::StringRef mark) {
  const auto is_marked = [&](const Decl* one) { return include_mark(one->attrs(), mark); };
  if (llvm::any_of(declaration.redecls(), is_marked)) return true;
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  const FunctionDecl* pattern = function ? function->getTemplateInstantiationPattern() : nullptr;
  return pattern && llvm::any_of(pattern->redecls(), is_marked);
}

} // namespace

Author author_of(SourceLocation where, const SourceManager& sources) {
  where = sources.getExpansionLoc(where);
  if (where.isInvalid() || sources.isInSystemHeader(where)) return Author::system;
  return sources.getFilename(where).contains("include/hpcweave/") ? Author::hpcweave : Author::user;
}

Author author_of(const Decl& declaration) {
  return author_of(declaration.getLocation(), declaration.getASTContext().getSourceManager());
}

bool is_vouched_for(const Decl& declaration) {
  if (has_mark(declaration, vouch_mark)) return true;
  if (!isLambdaCallOperator(dyn_cast<FunctionDecl>(&declaration))) return false;
  const auto* outer = dyn_cast_or_null<FunctionDecl>(declaration.getParentFunctionOrMethod());
  return outer && is_vouched_for(*outer);
}

bool is_vouched_for(const AttributedStmt& statement) {
  return include_mark(statement.getAttrs(), vouch_mark);
}

bool is_marked_self_contained(const FunctionDecl& function) {
  return has_mark(function, "hpcweave.self_contained");
}

bool is_marked_to_run_in_kernels(const FunctionDecl& function) {
  return has_mark(function, kernel_mark);
}

std::optional<HazardKind> forbidden_effect(const FunctionDecl& function) {
  const bool is_standard = is_in_standard_library(function);
  if (!is_standard && !function.isExternC()) return std::nullopt;
  const llvm::StringRef name = name_of(function), scope = scope_name(function);
  if (function.getQualifiedNameAsString().starts_with("std::filesystem::") &&
      scope == "filesystem" && !name.empty())
    return HazardKind::input_output;
  if (name == "remove" && !is_standard) return HazardKind::input_output;

  const bool is_named_alone = !function.isCXXInstanceMember();
  for (const ForbiddenNames& names : forbidden)
    if ((is_named_alone && is_listed(name, names.functions)) || is_listed(scope, names.scopes))
      return names.effect;
  return std::nullopt;
}

bool is_described_by_signature(const FunctionDecl& function) {
  if (function.getBuiltinID() != 0 || only_reads(function) || is_in_standard_library(function) ||
      function.isReplaceableGlobalAllocationFunction())
    return true;
  const SourceManager& sources = function.getASTContext().getSourceManager();
  const llvm::StringRef header =
      sources.getFilename(sources.getExpansionLoc(function.getLocation()));
  return author_of(function) == Author::system &&
         is_listed(llvm::sys::path::filename(header), self_contained_headers);
}

bool only_reads(const FunctionDecl& function) {
  return function.hasAttr<ConstAttr>() || function.hasAttr<PureAttr>() ||
         is_listed(name_of(function), "launder addressof __addressof move forward as_const");
}

bool writes_variadic_arguments(const FunctionDecl& function) {
  const llvm::StringRef name = name_of(function);
  return name.starts_with("__sync_") || name.ends_with("scanf") || name.ends_with("_overflow");
}

bool allocates(const FunctionDecl& function) {
  const OverloadedOperatorKind operation = function.getOverloadedOperator();
  return operation == OO_New || operation == OO_Array_New ||
         is_listed(name_of(function), "operator_new malloc calloc aligned_alloc alloca");
}

bool copies_bytes(const FunctionDecl& function) {
  return is_listed(name_of(function), "memcpy memmove");
}

bool is_bookkeeping(const FunctionDecl& function) {
  return is_in_standard_library(function) &&
         is_listed(scope_name(function), "__shared_count __weak_count __shared_weak_count locale");
}

bool is_stream(QualType type) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  return is_standard_class(type, "ios_base") ||
         llvm::any_of(record->bases(), [](const auto& base) { return is_stream(base.getType()); });
}

bool is_atomic(QualType type) { return is_standard_class(type, "atomic atomic_ref atomic_flag"); }

bool is_type_erased_callable(QualType type) {
  return is_standard_class(type, "function move_only_function");
}

} // namespace hpcweave::safety
