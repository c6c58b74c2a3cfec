#include "knowledge.hpp"

#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/FileManager.h>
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
     "system popen putchar_unlocked getchar_unlocked putwchar getwchar fputws fwscanf wscanf "
     "tmpnam tempnam mkstemp mkdtemp realpath",
     "basic_ofstream basic_ifstream basic_fstream basic_filebuf basic_osyncstream"},
    {HazardKind::random_numbers,
     "rand srand random srandom drand48 lrand48 mrand48 srand48 seed48 random_shuffle arc4random "
     "getrandom getentropy initstate setstate lcong48 arc4random_uniform arc4random_buf "
     "ia32_rdrand16_step ia32_rdrand32_step ia32_rdrand64_step _rdseed32_step _rdseed64_step",
     "random_device"},
    {HazardKind::errno_use, "__errno_location", ""},
    {HazardKind::hidden_state,
     "strtok setenv putenv unsetenv setlocale atexit chdir signal fesetround fesetenv clearenv "
     "ecvt fcvt l64a on_exit at_quick_exit ia32_ldmxcsr _mm_setcsr",
     ""},
    {HazardKind::clock,
     "time clock gettimeofday clock_gettime timespec_get now getloadavg __rdtsc ia32_rdtsc "
     "ia32_rdtscp "
     "readcyclecounter omp_get_wtime MPI_Wtime",
     ""},
    {HazardKind::task_identity,
     "getpid getppid gettid gethostname sched_getcpu pthread_self get_id hardware_concurrency "
     "omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_in_parallel MPI_Comm_rank "
     "MPI_Comm_size frame_address return_address",
     ""},
    {HazardKind::new_thread, "async pthread_create thrd_create", "thread jthread"},
    {HazardKind::early_exit, "exit _exit _Exit quick_exit longjmp siglongjmp pthread_exit", ""},
};

/// The C headers whose functions, but for those above, touch only their operands.
constexpr llvm::StringLiteral self_contained_headers =
    "math.h mathcalls.h mathcalls-helper-functions.h cmathcalls.h string.h strings.h stdlib.h "
    "stdio.h ctype.h wchar.h errno.h inttypes.h locale.h new cxxabi_init_exception.h";

bool is_listed(llvm::StringRef name, llvm::StringRef list) {
  return !name.empty() && list.contains(name) && llvm::is_contained(llvm::split(list, ' '), name);
}

llvm::StringRef name_of(const NamedDecl& declaration) {
  llvm::StringRef name = declaration.getIdentifier() ? declaration.getName() : "";
  name.consume_front("__builtin_");
  return name;
}

/// Whether it is in one of these headers of the C or C++ library's, and not in a namesake.
bool is_declared_in(const Decl& declaration, llvm::StringRef headers) {
  const SourceManager& sources = declaration.getASTContext().getSourceManager();
  const llvm::StringRef path =
      sources.getFilename(sources.getExpansionLoc(declaration.getLocation()));
  const llvm::StringRef folder = llvm::sys::path::parent_path(path);
  const auto lies_beside = [&](llvm::StringRef name) {
    return sources.getFileManager().getOptionalFileRef((folder + "/" + name).str()).has_value();
  };
  return author_of(declaration) == Author::system &&
         is_listed(llvm::sys::path::filename(path), headers) &&
         (folder.ends_with("bits") || lies_beside("stdio.h") || lies_beside("cstdio"));
}

llvm::StringRef scope_name(const Decl& declaration) {
  const auto* scope = dyn_cast<NamedDecl>(declaration.getDeclContext());
  return scope ? name_of(*scope) : "";
}

bool is_standard_class(QualType type, llvm::StringRef names) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record && is_listed(name_of(*record), names) && is_in_standard_library(*record);
}

bool hashes_an_address(const FunctionDecl& function) {
  if (function.getOverloadedOperator() != OO_Call || scope_name(function) != "hash" ||
      function.getNumParams() != 1)
    return false;
  const QualType key = function.getParamDecl(0)->getType().getNonReferenceType();
  return key->isPointerType() || is_standard_class(key, "shared_ptr unique_ptr");
}

bool holds_address(QualType type) {
  const Type* element = type->getBaseElementTypeUnsafe();
  const RecordDecl* record = element->getAsRecordDecl();
  return element->isPointerType() || element->isReferenceType() ||
         (record && llvm::any_of(record->fields(), [](const FieldDecl* field) {
            return holds_address(field->getType());
          }));
}

bool takes_bits_of_an_address(const FunctionDecl& function) {
  return name_of(function) == "bit_cast" &&
         reveals_address(function.getParamDecl(0)->getType().getNonReferenceType(),
                         function.getReturnType());
}

bool counts_owners(const FunctionDecl& function) {
  return is_listed(name_of(function), "use_count unique") &&
         is_listed(scope_name(function), "shared_ptr __shared_ptr weak_ptr __weak_ptr");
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

bool is_in_standard_library(const Decl& declaration) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope))
      if (space->isStdNamespace() || name_of(*space) == "__gnu_cxx") return true;
  return false;
}

bool is_in_c_library(const Decl& declaration) {
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  // Optimised builds define some functions anew, in other headers.
  const Decl& first = *declaration.getCanonicalDecl();
  return (function && function->getBuiltinID() != 0) || first.getLocation().isInvalid() ||
         is_declared_in(first, self_contained_headers) || is_declared_in(first, "fenv.h");
}

bool differs_by_thread(const ValueDecl& named) {
  const auto* binding = dyn_cast<BindingDecl>(&named);
  const auto* variable = dyn_cast_or_null<VarDecl>(binding ? binding->getDecomposedDecl() : &named);
  if (!variable || is_in_standard_library(*variable) || author_of(*variable) == Author::hpcweave)
    return false;
  // Each thread's lgamma sets it.
  if (variable->isExternC() && name_of(*variable) == "signgam") return true;
  if (variable->getTLSKind() == VarDecl::TLS_None && !variable->hasAttr<OMPThreadPrivateDeclAttr>())
    return false;
  const VarDecl* initialised = variable->getInitializingDeclaration();
  return !(variable->getType().isConstant(variable->getASTContext()) && initialised &&
           initialised->hasConstantInitialization());
}

std::optional<HazardKind> forbidden_effect(const FunctionDecl& function) {
  const bool is_standard = is_in_standard_library(function);
  if (!is_standard && !function.isExternC() && function.getBuiltinID() == 0) return std::nullopt;
  const llvm::StringRef name = name_of(function), scope = scope_name(function);
  if (is_standard && scope == "filesystem" && !name.empty()) return HazardKind::input_output;
  if (is_standard && (hashes_an_address(function) || takes_bits_of_an_address(function)))
    return HazardKind::address_as_number;
  if (is_standard && counts_owners(function)) return HazardKind::hidden_state;
  if (name == "remove" && !is_standard) return HazardKind::input_output;

  const bool is_named_alone = !function.isCXXInstanceMember();
  for (const ForbiddenNames& names : forbidden)
    if ((is_named_alone && is_listed(name, names.functions)) || is_listed(scope, names.scopes))
      return names.effect;
  return std::nullopt;
}

bool is_described_by_signature(const FunctionDecl& function) {
  return function.getBuiltinID() != 0 || only_reads(function) || is_in_standard_library(function) ||
         function.isReplaceableGlobalAllocationFunction() ||
         is_declared_in(function, self_contained_headers);
}

bool only_reads(const FunctionDecl& function) {
  return function.hasAttr<ConstAttr>() || function.hasAttr<PureAttr>() ||
         is_listed(name_of(function), "launder addressof __addressof move forward as_const");
}

bool is_declared_pure_by_user(const FunctionDecl& function) {
  return only_reads(function) && function.getBuiltinID() == 0 &&
         author_of(function) == Author::user;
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
  // A constructor that is a template makes the object, or takes its deleter.
  if (isa<CXXConstructorDecl>(function) && function.getPrimaryTemplate()) return false;
  return is_in_standard_library(function) &&
         is_listed(scope_name(function), "__shared_count __weak_count __shared_weak_count locale");
}

bool loads_code(const FunctionDecl& function) {
  return function.isExternC() && is_listed(name_of(function), "dlopen dlmopen");
}

const CXXMethodDecl* disposer_of(const CXXRecordDecl& record) {
  if (!record.isPolymorphic() || !is_in_standard_library(record)) return nullptr;
  for (const CXXMethodDecl* method : record.methods())
    if (is_listed(name_of(*method), "_M_dispose __on_zero_shared") && method->hasBody())
      return method;
  return nullptr;
}

bool any_type_among(ArrayRef<TemplateArgument> arguments, llvm::function_ref<bool(QualType)> test) {
  return llvm::any_of(arguments, [&](const TemplateArgument& argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return any_type_among(argument.pack_elements(), test);
    return argument.getKind() == TemplateArgument::Type && test(argument.getAsType());
  });
}

bool may_destroy_users_objects(QualType type) {
  // A deleter may be a pointer.
  if (type->isFunctionPointerType() || type->isFunctionReferenceType()) return true;
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || is_type_erased_callable(type)) return false;
  if (author_of(*record) == Author::user)
    return record->hasDefinition() &&
           (!record->hasTrivialDestructor() || !used_call_operators(type).empty());
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  return instance &&
         any_type_among(instance->getTemplateArgs().asArray(), may_destroy_users_objects);
}

bool is_reinterpretation(const CastExpr& conversion) {
  return llvm::is_contained({CK_BitCast, CK_LValueBitCast, CK_LValueToRValueBitCast,
                             CK_IntegralToPointer, CK_ReinterpretMemberPointer},
                            conversion.getCastKind());
}

bool reveals_address(QualType from, QualType to) {
  return holds_address(from) && !holds_address(to) && !to->isVoidType() && !to->isIncompleteType();
}

bool overlays_address(const FieldDecl& field) {
  const Type* element = field.getType()->getBaseElementTypeUnsafe();
  // Plain characters are the room that a short string has instead of its pointer.
  const bool is_text = element->isSpecificBuiltinType(BuiltinType::Char_S) ||
                       element->isSpecificBuiltinType(BuiltinType::Char_U);
  return field.getParent()->isUnion() && element->isIntegerType() && !is_text &&
         llvm::any_of(field.getParent()->fields(),
                      [](const FieldDecl* other) { return other->getType()->isPointerType(); });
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

QualType signature_of_wrapper(QualType type_erased_callable) {
  const CXXRecordDecl* record = type_erased_callable.getNonReferenceType()->getAsCXXRecordDecl();
  return cast<ClassTemplateSpecializationDecl>(record)->getTemplateArgs()[0].getAsType();
}

} // namespace hpcweave::safety
