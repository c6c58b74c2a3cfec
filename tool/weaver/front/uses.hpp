/// What a piece of code takes from the function around it, which matters if the code is moved.
#pragma once

#include "weaver/front/walk.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// Like `for_each_own_statement`, but it visits the bodies of lambdas too.
void for_each_statement(const clang::Stmt* root,
                        llvm::function_ref<void(const clang::Stmt&)> visit);

/// How the code uses each variable that it names.
class Uses {
public:
  explicit Uses(const clang::Stmt* code);

  bool names(const clang::ValueDecl* variable) const { return counts_.lookup(variable).all > 0; }
  bool only_loads(const clang::ValueDecl* variable) const {
    const Count count = counts_.lookup(variable);
    return count.all == count.loads;
  }
  bool may_change(const clang::ValueDecl* variable) const {
    const Count count = counts_.lookup(variable);
    return count.all > count.loads + count.views;
  }
  bool may_take_address(const clang::ValueDecl* variable) const {
    const Count count = counts_.lookup(variable);
    return count.all > count.loads + count.stores;
  }

private:
  struct Count {
    int all = 0, loads = 0, views = 0, stores = 0;
  };

  void count(const clang::Expr* operand, int Count::* kind);

  llvm::DenseMap<const clang::ValueDecl*, Count> counts_;
};

/// `copies` are the same text in each instantiation.
std::vector<ContextUse> context_uses(const Source& source,
                                     llvm::ArrayRef<const clang::Stmt*> copies);

/// The name in `return name;` or `throw name;`, if that moves from it.
const clang::DeclRefExpr* moved_name(const clang::Stmt& statement,
                                     const clang::FunctionDecl& function);

template <class T> void add_once(std::vector<T>& list, T item) {
  if (!llvm::is_contained(list, item)) list.push_back(std::move(item));
}

} // namespace hpcweave::weaver
