/// Works out calls of the maths library whose arguments are constants, by calling the library.
#pragma once

#include <hpcweave/maths/functions.hpp>

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

namespace hpcweave {

struct FoldMathsConstants : llvm::PassInfoMixin<FoldMathsConstants> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    auto preserved = llvm::PreservedAnalyses::all();
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        if (llvm::Constant* result = result_of(*call)) {
          call->replaceAllUsesWith(result);
          call->eraseFromParent();
          preserved = llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
        }
    return preserved;
  }

private:
  template <auto function> static double evaluate(double x, [[maybe_unused]] double y) {
    if constexpr (std::is_invocable_v<decltype(function), double>)
      return function(x);
    else
      return function(x, y);
  }

  /// Null unless the arguments are constants, and the program looks at no side effect.
  static llvm::Constant* result_of(const llvm::CallInst& call) {
#define ENTRY(name) {#name, evaluate<(name)>},
#define TWINS(name) ENTRY(hpcweave_##name) ENTRY(hpcweave_##name##f)
    static const llvm::StringMap<double (*)(double, double)> functions = {
        HPCWEAVE_MATHS_VECTORISED(TWINS) HPCWEAVE_MATHS_UNARY(TWINS) HPCWEAVE_MATHS_BESSEL(TWINS)
            HPCWEAVE_MATHS_BINARY(TWINS) TWINS(pow)};
#undef TWINS
#undef ENTRY
    const llvm::Function* callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration() || !call.doesNotAccessMemory() || call.isStrictFP())
      return nullptr;
    const auto function = functions.lookup(callee->getName());
    if (!function) return nullptr;
    const auto* x = llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0));
    const auto* y = llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(call.arg_size() - 1));
    if (!x || !y) return nullptr;
    return llvm::ConstantFP::get(call.getType(), function(x->getValueAPF().convertToDouble(),
                                                          y->getValueAPF().convertToDouble()));
  }
};

} // namespace hpcweave
