// Tells Clang's loop vectoriser of the maths library's vector variants. g++ learns of them from an
// attribute in the header, but on x86 Clang has none that it heeds. It also runs the passes of
// private_memory.hpp and whole_kernels.hpp.
#include "private_memory.hpp"
#include "whole_kernels.hpp"

#include <hpcweave/maths/functions.hpp>

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "maths_constants.hpp"

namespace {

using namespace llvm;

bool has_variants(const CallInst& call) {
#define NAME(name) #name,
  static constexpr StringRef names[] = {HPCWEAVE_MATHS_VECTORISED(NAME) "pow"};
#undef NAME
  StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
  name.consume_back("f");
  return name.consume_front("hpcweave_") && is_contained(names, name) && call.doesNotAccessMemory();
}

/// The letter of the vector function ABI for registers of `bits`.
char isa_letter(unsigned bits, const Function& caller) {
  if (bits != 256) return bits == 128 ? 'b' : 'e';
  return caller.getFnAttribute("target-features").getValueAsString().contains("+avx2") ? 'd' : 'c';
}

void offer_variants(CallInst& call, const TargetTransformInfo& target) {
  const std::string scalar = call.getCalledFunction()->getName().str();
  SmallVector<std::string> variants;
  for (const unsigned bits : {128, 256, 512}) {
    const unsigned lanes = bits / call.getType()->getScalarSizeInBits();
    Type* vector = FixedVectorType::get(call.getType(), lanes);
    // Any other would be passed in several registers, where the variant expects one.
    if (!target.isTypeLegal(vector)) continue;

    const std::string name = std::string("_ZGV") + isa_letter(bits, *call.getFunction()) + 'N' +
                             std::to_string(lanes) + std::string(call.arg_size(), 'v') + '_' +
                             scalar;
    const SmallVector<Type*> parameters(call.arg_size(), vector);
    FunctionCallee declared =
        call.getModule()->getOrInsertFunction(name, FunctionType::get(vector, parameters, false));
    auto& variant = cast<Function>(*declared.getCallee());
    variant.setDoesNotAccessMemory();
    variant.setDoesNotThrow();
    variant.setWillReturn();
    variants.push_back(name + '(' + name + ')');
  }
  VFABI::setVectorVariantNames(&call, variants);
}

struct OfferVariants : PassInfoMixin<OfferVariants> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    if (Triple(function.getParent()->getTargetTriple()).getArch() == Triple::x86_64)
      for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<CallInst>(&instruction); call && has_variants(*call))
          offer_variants(*call, analyses.getResult<TargetIRAnalysis>(function));
    return PreservedAnalyses::all();
  }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "hpcweave-vectorise", "1", [](PassBuilder& builder) {
            builder.registerPipelineStartEPCallback(
                [](ModulePassManager& passes, OptimizationLevel) {
                  passes.addPass(hpcweave::InlineHelpers());
                });
            builder.registerLateLoopOptimizationsEPCallback(
                [](LoopPassManager& passes, OptimizationLevel) {
                  passes.addPass(hpcweave::UnrollShortLoops());
                });
            builder.registerPeepholeEPCallback([](FunctionPassManager& passes, OptimizationLevel) {
              passes.addPass(hpcweave::FoldMathsConstants());
            });
            builder.registerVectorizerStartEPCallback(
                [](FunctionPassManager& passes, OptimizationLevel) {
                  passes.addPass(OfferVariants());
                  passes.addPass(hpcweave::DistrustPrivateMemory());
                });
          }};
}
