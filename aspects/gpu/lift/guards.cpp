// Guards are the tests after which a thread gives up. This adds those for dsl::fenced, and merges
// runs of them.
#include "lift.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

struct Access {
  Instruction* instruction;
  Value *address, *size;
};

std::vector<Access> accesses_of(Function& kernel) {
  std::vector<Access> accesses;
  for (Instruction& instruction : instructions(kernel)) {
    if (Value* address = getLoadStorePointerOperand(&instruction)) {
      const std::uint64_t size =
          kernel.getParent()->getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction));
      accesses.push_back({&instruction, address, IRBuilder<>(&instruction).getInt64(size)});
    }
    if (auto* fill = dyn_cast<MemIntrinsic>(&instruction))
      accesses.push_back({fill, fill->getRawDest(), fill->getLength()});
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
      accesses.push_back({copy, copy->getRawSource(), copy->getLength()});
  }
  return accesses;
}

void check_access(const Access& access, const CallBase& fence) {
  IRBuilder<> builder(access.instruction);
  Value* offset =
      builder.CreatePtrDiff(builder.getInt8Ty(), access.address, const_cast<CallBase*>(&fence));
  Value* last = builder.CreateSub(fence.getArgOperand(1),
                                  builder.CreateZExt(access.size, builder.getInt64Ty()));
  Value* is_outside =
      builder.CreateOr(builder.CreateIsNeg(offset), builder.CreateICmpSGT(offset, last));
  give_up_at(*SplitBlockAndInsertIfThen(is_outside, access.instruction, /*Unreachable=*/true));
}

/// A branch of which one way gives up.
struct Guard {
  static std::optional<Guard> ending(BasicBlock& block) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    for (unsigned way = 0; branch && branch->isConditional() && way < 2; ++way)
      if (const auto* call = dyn_cast<CallBase>(&branch->getSuccessor(way)->front());
          call && call->getCalledOperand()->getName() == give_up_name)
        return Guard{branch, way == 0};
    return std::nullopt;
  }

  BasicBlock& next() const { return *branch->getSuccessor(fails_if ? 1 : 0); }

  BranchInst* branch;
  bool fails_if;
};

/// Has `value` computed before `place`, if that is plain arithmetic.
bool compute_before(Value* value, Instruction* place, const DominatorTree& tree) {
  if (tree.dominates(value, place)) return true;
  auto* instruction = cast<Instruction>(value);
  if (instruction->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(instruction) ||
      !all_of(instruction->operands(),
              [&](Value* operand) { return compute_before(operand, place, tree); }))
    return false;
  instruction->dropUBImplyingAttrsAndMetadata();
  instruction->moveBefore(*place->getParent(), place->getIterator());
  return true;
}

} // namespace

// What comes between two guards is dropped if the second fails, so that one can as well come first.
void merge_guards(Function& kernel) {
  const DominatorTree tree(kernel);
  for (BasicBlock* block : ReversePostOrderTraversal(&kernel)) {
    const std::optional<Guard> first = Guard::ending(*block);
    if (!first || isa<Constant>(first->branch->getCondition())) continue;
    for (std::optional<Guard> guard = first;
         guard->next().getSinglePredecessor() && (guard = Guard::ending(guard->next()));) {
      Value* condition = guard->branch->getCondition();
      if (!compute_before(condition, first->branch, tree)) continue;
      IRBuilder<> builder(first->branch);
      if (guard->fails_if != first->fails_if) condition = builder.CreateNot(condition);
      first->branch->setCondition(
          builder.CreateLogicalOp(first->fails_if ? Instruction::Or : Instruction::And,
                                  first->branch->getCondition(), condition));
      guard->branch->setCondition(builder.getInt1(!guard->fails_if));
    }
  }
}

bool is_fence(const Value* value) {
  const auto* call = dyn_cast<CallBase>(value);
  return call && call->getCalledOperand()->getName() == "hpcweave_fenced";
}

std::optional<Obstacle> check_fenced_accesses(Function& kernel) {
  for (const Access& access : accesses_of(kernel)) {
    SmallVector<const Value*> roots;
    getUnderlyingObjects(access.address, roots, nullptr, /*MaxLookup=*/0);
    if (none_of(roots, is_fence)) continue;
    if (roots.size() > 1)
      return Obstacle{"it has a pointer that may lead into either of two rows",
                      place_of(*access.instruction)};
    check_access(access, *cast<CallBase>(roots[0]));
  }
  for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
    if (is_fence(&instruction)) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  return std::nullopt;
}

} // namespace hpcweave::gpu
