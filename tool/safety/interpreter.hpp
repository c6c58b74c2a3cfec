/// Runs a loop's body, and every function that it calls, on the abstract Memory, and collects the
/// hazards on the way. Both arms of each branch are taken, and the body is run again until no
/// pointer gains a pointee.
///
/// interpreter.cpp has statements and expressions, calls.cpp has calls and vouching, and
/// unseen_calls.cpp has the calls whose callee is not named or not defined.
#pragma once

#include "hazard.hpp"
#include "memory.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/DenseSet.h>

#include <map>

namespace hpcweave::safety {

class Interpreter {
public:
  /// `body` lies in `function`, and may write through the variables in `own`. `is_vouched` says
  /// that a vouch covers all of it.
  Interpreter(const clang::Stmt& body, const clang::FunctionDecl& function,
              llvm::ArrayRef<const clang::ValueDecl*> own, bool is_vouched);

  /// Runs `function` on unknown operands, as far as its first fault. `called_at` is where hazards
  /// inside a library are reported.
  Interpreter(const clang::FunctionDecl& function, clang::SourceLocation called_at);

  /// The hazards refer to this object.
  std::vector<Hazard> find_hazards();

  /// The operands and the result of such a function. A loop's body has none.
  Places unknown_self() const { return entry_.self; }
  Places unknown_parameters() const;
  const Places& result() const { return frames_.front().result; }

private:
  /// One function, as it is called with certain operands. The first frame is the loop's body.
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    /// The frame whose vouch covers the code that is now running here, if any does.
    const Frame* voucher = nullptr;
    Places self;
    Places arguments;
    Places result;
    llvm::DenseMap<const clang::ValueDecl*, Places> variables;
    /// The object that an expression or declaration makes here.
    llvm::DenseMap<const void*, Object*> made;
    /// For each call here and function that it reaches.
    llvm::DenseMap<std::pair<const void*, const clang::FunctionDecl*>, Frame*> callees;
    llvm::DenseMap<std::pair<const void*, const void*>, UnseenCall*> unseen_calls;
    std::vector<Hazard> hazards;
    unsigned last_pass = 0;
  };

  struct Argument {
    const clang::Expr* expression;
    Places places;
  };

  struct Call {
    /// The expression or declaration that makes the call.
    const void* site;
    clang::SourceLocation where;
    const clang::FunctionDecl* callee = nullptr;
    Places self = {};
    llvm::SmallVector<Argument, 4> arguments = {};
    bool is_through_pointer = false;
  };

  void execute(const clang::Stmt* statement);
  void declare(const clang::VarDecl& variable);
  bool varies_by_block(const clang::Stmt* value) const;
  void bind(Frame& frame, const clang::ValueDecl& variable, const Places& value);
  void give_result(const clang::Expr& value);

  Places evaluate(const clang::Expr* expression);
  Places evaluate_name(const clang::ValueDecl& named);
  Places evaluate_this();
  Places evaluate_member(const clang::MemberExpr& access);
  Places evaluate_cast(const clang::CastExpr& cast);
  Places evaluate_unary(const clang::UnaryOperator& operation);
  Places evaluate_binary(const clang::BinaryOperator& operation);
  Places evaluate_list(const clang::Expr& list, llvm::ArrayRef<clang::Expr*> elements);
  Places evaluate_lambda(const clang::LambdaExpr& lambda);
  Places evaluate_new(const clang::CXXNewExpr& allocation);
  void evaluate_throw(const clang::CXXThrowExpr& thrown);
  void execute_assembly(const clang::AsmStmt& assembly);
  Places evaluate_children(const clang::Expr& expression);
  /// The object that an expression names or, if it is a pointer, points to.
  Places evaluate_object(const clang::Expr& expression);
  Places made_by(Frame& frame, const void* maker);
  /// An argument for a call that is not written in this unit.
  const clang::Expr* stand_in_for(clang::QualType parameter, clang::SourceLocation where) const;

  Places evaluate_call(const clang::CallExpr& expression);
  Places evaluate_construction(const clang::CXXConstructExpr& construction);
  void destroy(const Places& objects, clang::QualType type, const void* site,
               clang::SourceLocation where, bool may_be_derived = false);
  Places invoke(Call call);
  std::optional<Places> invoke_library(const Call& call);
  Places invoke_by_signature(const Call& call);
  Places enter(Call call);
  Frame& frame_for(const Call& call, const Frame* voucher);
  void run_function(const clang::FunctionDecl& function);

  Places call_through(const Places& pointers, clang::QualType type, Call call);
  Places call_unknown(Object& target, clang::QualType type, Call call);
  Places call_virtual(const Call& call);
  Places call_undefined(const Call& call);
  std::optional<Places> invoke_wrapper(const Call& call);
  void call_handed_callables(const Call& call, const Places& operands);
  Places defer(UnseenCall unseen, Call call);
  bool is_covered_by_statement() const;

  bool is_users_callable(const Call& call) const;
  void grant_operands(Call& call);
  Places grant(const Places& places, clang::QualType type);

  void write(const Places& targets, clang::SourceLocation where);
  void report(HazardKind kind, const clang::NamedDecl* subject, clang::SourceLocation where);
  void record(Hazard hazard);
  clang::SourceLocation nearest_to_user(clang::SourceLocation where) const;
  Author author_at(clang::SourceLocation where) const;
  bool is_inside_standard_library() const;

  /// Either of these is what is run.
  const clang::Stmt* body_ = nullptr;
  Call entry_ = {};

  const clang::ASTContext& context_;
  Memory memory_;
  std::deque<Frame> frames_;
  std::map<std::vector<const void*>, Frame*> frames_by_operands_;
  std::vector<Frame*> stack_;
  Frame* frame_;
  llvm::DenseSet<const clang::CXXRecordDecl*> vouched_closures_;
  std::map<const clang::Type*, std::vector<const clang::Expr*>> handed_over_;
  std::deque<UnseenCall> unseen_calls_;
  unsigned pass_ = 0;
  bool is_making_exception_ = false;
  bool has_given_up_ = false;
};

} // namespace hpcweave::safety
