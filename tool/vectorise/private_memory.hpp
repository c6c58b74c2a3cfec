/// Keeps Clang from vectorising a loop whose lanes would share one local variable.
///
/// `vectorize(assume_safety)` and `omp simd` vouch for every access in a loop. That takes in those
/// to the local arrays of an inlined kernel, of which there is one for all iterations.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PassManager.h>

namespace hpcweave {

/// Withdraws the promise from such stores, so that the vectoriser checks the loop for itself.
struct DistrustPrivateMemory : llvm::PassInfoMixin<DistrustPrivateMemory> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (!loop->isAnnotatedParallel()) continue;
      for (llvm::BasicBlock* block : loop->blocks())
        for (llvm::Instruction& instruction : *block)
          if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
            if (is_local(*store) && !advances(*store, *loop, evolution))
              store->setMetadata(llvm::LLVMContext::MD_access_group, nullptr);
    }
    return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
  }

private:
  static bool is_local(const llvm::StoreInst& store) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(store.getPointerOperand(), objects, nullptr, /*MaxLookup=*/0);
    return llvm::any_of(objects, llvm::IsaPred<llvm::AllocaInst>);
  }
  /// Whether each iteration has a place of its own, as in an array of lanes.
  static bool advances(llvm::StoreInst& store, const llvm::Loop& loop,
                       llvm::ScalarEvolution& evolution) {
    const auto* address =
        llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(store.getPointerOperand()));
    return address && address->getLoop() == &loop &&
           evolution.isKnownNonZero(address->getStepRecurrence(evolution));
  }
};

} // namespace hpcweave
