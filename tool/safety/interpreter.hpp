/// Runs a loop's body, and every function that it calls, on the abstract Memory, and collects the
/// hazards on the way. Both arms of each branch are taken, and the body is run again until no
/// pointer gains a pointee.
///
/// interpreter.cpp has statements and expressions, and calls.cpp has calls and vouching.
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

  std::vector<Hazard> find_hazards();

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
  Places evaluate_children(const clang::Expr& expression);
  /// The object that an expression names or, if it is a pointer, points to.
  Places evaluate_object(const clang::Expr& expression);
  Places made_by(Frame& frame, const void* maker);

  Places evaluate_call(const clang::CallExpr& expression);
  Places evaluate_construction(const clang::CXXConstructExpr& construction);
  void destroy(const Places& objects, clang::QualType type, const void* site,
               clang::SourceLocation where);
  Places call_through(const clang::Expr& pointer, Call call);
  Places call_unknown(clang::QualType type, const clang::NamedDecl* name, Call call);
  Places invoke(Call call);
  std::optional<Places> invoke_library(const Call& call);
  Places invoke_by_signature(const Call& call);
  Places enter(Call call);
  Frame& frame_for(const Call& call, const Frame* voucher);
  void run_function(const clang::FunctionDecl& function);

  bool is_users_callable(const Call& call) const;
  void grant_operands(Call& call);
  Places grant(const Places& places, clang::QualType type);
  void doubt_hidden_callables(const Call& call);

  void write(const Places& targets, clang::SourceLocation where);
  void report(HazardKind kind, const clang::NamedDecl* subject, clang::SourceLocation where);
  void record(Hazard hazard);
  clang::SourceLocation nearest_to_user(clang::SourceLocation where) const;
  Author author_at(clang::SourceLocation where) const;

  const clang::Stmt& body_;
  const clang::ASTContext& context_;
  Memory memory_;
  std::deque<Frame> frames_;
  std::map<std::vector<const void*>, Frame*> frames_by_operands_;
  std::vector<Frame*> stack_;
  Frame* frame_;
  llvm::DenseSet<const clang::CXXRecordDecl*> vouched_closures_;
  std::map<const clang::Type*, std::vector<const clang::Expr*>> handed_over_;
  unsigned pass_ = 0;
};

} // namespace hpcweave::safety
