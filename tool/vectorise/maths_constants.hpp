/// Works out calls of the maths library whose arguments are constants, by calling the library.
#pragma once

#include <hpcweave/maths/functions.hpp>

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include <dlfcn.h>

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
  struct Results {
    double ours, of_c_library;
  };

  template <auto ours>
  static Results evaluate(const char* name, double x, [[maybe_unused]] double y) {
    const auto of_c_library = reinterpret_cast<decltype(ours)>(dlsym(RTLD_DEFAULT, name));
    if constexpr (std::is_invocable_v<decltype(ours), double>)
      return {ours(x), of_c_library(x)};
    else
      return {ours(x, y), of_c_library(x, y)};
  }

  static bool is_on_runtime(const llvm::Module& module) {
    return llvm::any_of(module.globals(), [](const llvm::GlobalVariable& global) {
      return global.getName().starts_with("_ZN8hpcweave6detail");
    });
  }

  /// Null unless the arguments are constants, and the program looks at no side effect.
  static llvm::Constant* result_of(const llvm::CallInst& call) {
#define ENTRY(name) {"hpcweave_" #name, evaluate<hpcweave_##name>},
#define TWINS(name) ENTRY(name) ENTRY(name##f)
    static const llvm::StringMap<Results (*)(const char*, double, double)> functions = {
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
    const auto [ours, of_c_library] =
        function(callee->getName().split('_').second.str().c_str(),
                 x->getValueAPF().convertToDouble(), y->getValueAPF().convertToDouble());
    // Of any other unit, only the link can tell which of the two it is to have.
    if (ours != of_c_library && !is_on_runtime(*call.getModule())) return nullptr;
    return llvm::ConstantFP::get(call.getType(), ours);
  }
};

} // namespace hpcweave
