// Finds all that decides whether a kernel gives up. If no field's values are among that, one launch
// that has not given up speaks for the next, and the host need not wait to hear of it.
#include "lift.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

bool is_call_of(const Value* value, StringRef name) {
  const auto* call = dyn_cast<CallBase>(value);
  return call && call->getCalledOperand()->getName() == name;
}

/// The calls that give up, and all that they depend on, through data or through branches.
SetVector<Instruction*> slice_of_guards(Function& kernel) {
  SetVector<Instruction*> slice;
  for (Instruction& instruction : instructions(kernel))
    if (is_call_of(&instruction, give_up_name)) slice.insert(&instruction);

  PostDominatorTree tree(kernel);
  SmallPtrSet<BasicBlock*, 32> blocks;
  for (std::size_t next = 0; next < slice.size();) {
    for (; next < slice.size(); ++next) {
      Instruction* instruction = slice[next];
      blocks.insert(instruction->getParent());
      for (Value* operand : instruction->operands())
        if (auto* earlier = dyn_cast<Instruction>(operand)) slice.insert(earlier);
      if (auto* phi = dyn_cast<PHINode>(instruction))
        for (BasicBlock* from : phi->blocks()) slice.insert(from->getTerminator());
    }
    ReverseIDFCalculator frontier(tree);
    frontier.setDefiningBlocks(blocks);
    SmallVector<BasicBlock*> deciding;
    frontier.calculate(deciding);
    for (BasicBlock* block : deciding) slice.insert(block->getTerminator());
  }
  return slice;
}

bool reads_steady_memory(const LoadInst& load) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(load.getPointerOperand(), roots, nullptr, /*MaxLookup=*/0);
  return all_of(roots, [&](const Value* root) {
    const auto* global = dyn_cast<GlobalVariable>(root);
    return is_steady_root(root) || isa<ConstantPointerNull>(root) ||
           root == load.getFunction()->getArg(job_argument) || (global && global->isConstant());
  });
}

std::optional<Input> input_read_by(const LoadInst& load) {
  const Function& kernel = *load.getFunction();
  const DataLayout& layout = kernel.getParent()->getDataLayout();
  std::int64_t offset = 0;
  const Value* base = GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, layout);
  const auto size = std::int64_t(layout.getTypeStoreSize(load.getType()));
  if (base == kernel.getArg(closure_argument)) return Input{Capture::Base::closure, offset, size};
  offset -= offsetof(Host, words);
  if (base == kernel.getArg(host_argument) && offset >= 0)
    return Input{Capture::Base::words, offset, size};
  return std::nullopt;
}

} // namespace

bool is_steady_root(const Value* value) { return is_call_of(value, "hpcweave_gpu_steady"); }

std::optional<std::vector<Input>> inputs_of_guards(Function& kernel) {
  std::vector<Input> inputs;
  for (const Instruction* instruction : slice_of_guards(kernel)) {
    if (!instruction->mayReadFromMemory() || is_call_of(instruction, give_up_name)) continue;
    const auto* load = dyn_cast<LoadInst>(instruction);
    if (load && reads_steady_memory(*load)) continue;
    const std::optional<Input> input = load ? input_read_by(*load) : std::nullopt;
    if (!input) return std::nullopt;
    inputs.push_back(*input);
  }
  return inputs;
}

void remove_steady_roots(Function& kernel) {
  for (Instruction& root : make_early_inc_range(instructions(kernel))) {
    if (!is_steady_root(&root)) continue;
    root.replaceAllUsesWith(IRBuilder<>(&root).CreateIntToPtr(root.getOperand(0), root.getType()));
    root.eraseFromParent();
  }
}

} // namespace hpcweave::gpu
