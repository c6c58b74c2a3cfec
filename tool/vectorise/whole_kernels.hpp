/// Makes one straight piece of code of a kernel, as only that can be surveyed and vectorised.
///
/// A sweep is `noinline` and `flatten`. g++ then inlines all that it reaches, but Clang only the
/// calls that it makes itself.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace hpcweave {

inline constexpr const char* kernel_code = "hpcweave-kernel-code";

/// Lets the inliner take in all but huge helpers, and marks them as `kernel_code`.
struct InlineHelpers : llvm::PassInfoMixin<InlineHelpers> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*all*/) {
    llvm::SetVector<llvm::Function*> reached;
    for (llvm::Function& function : module)
      if (is_sweep(function)) reached.insert(&function);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      reached[next]->addFnAttr(kernel_code);
      for (llvm::CallBase* call : inlinable_calls(*reached[next])) {
        call->addFnAttr(
            llvm::Attribute::get(module.getContext(), "function-inline-threshold", "50000"));
        reached.insert(call->getCalledFunction());
      }
    }
    return llvm::PreservedAnalyses::none();
  }

private:
  /// What cannot return only reports a failure.
  static llvm::SmallVector<llvm::CallBase*> inlinable_calls(llvm::Function& function) {
    llvm::SmallVector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (const llvm::Function* callee = call->getCalledFunction();
            callee && !callee->isDeclaration() && !call->isNoInline() && !call->doesNotReturn())
          calls.push_back(call);
    return calls;
  }
  /// Clang records `flatten` on the calls.
  static bool is_sweep(llvm::Function& function) {
    return function.hasFnAttribute(llvm::Attribute::NoInline) &&
           function.getName().contains("hpcweave") &&
           llvm::any_of(inlinable_calls(function), [](const llvm::CallBase* call) {
             return call->getAttributes().hasFnAttr(llvm::Attribute::AlwaysInline);
           });
  }
};

/// Has the loops over components unrolled, since only an innermost loop is vectorised.
struct UnrollShortLoops : llvm::PassInfoMixin<UnrollShortLoops> {
  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& /*loops*/,
                                     llvm::LoopStandardAnalysisResults& known,
                                     llvm::LPMUpdater& /*updater*/) {
    constexpr std::size_t most_rounds = 32, most_instructions = 12'000;
    const bool has_orders = llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified ||
                            llvm::hasVectorizeTransformation(&loop) != llvm::TM_Unspecified;
    if (has_orders || !loop.getHeader()->getParent()->hasFnAttribute(kernel_code) ||
        !loop.getLoopLatch())
      return llvm::PreservedAnalyses::all();

    const std::size_t rounds = known.SE.getSmallConstantTripCount(&loop, loop.getLoopLatch());
    std::size_t size = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) size += block->sizeWithoutDebug();
    if (rounds != 0 && rounds <= most_rounds && rounds * size <= most_instructions)
      llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
    return llvm::PreservedAnalyses::all();
  }
};

} // namespace hpcweave
