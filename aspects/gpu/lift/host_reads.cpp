// Tells the host's pointers from the device's, and finds a way for each read through the former.
//
// The device's own pointers start at the kernel's parameters, its stack, its constants and the
// casts of `on_device`. Every pointer that it finds in memory is the host's.
#include "lift.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

template <class Kind> std::vector<Kind*> all_of_kind(Function& function) {
  std::vector<Kind*> found;
  for (Instruction& instruction : instructions(function))
    if (auto* one = dyn_cast<Kind>(&instruction)) found.push_back(one);
  return found;
}

SmallVector<const Value*> roots_of(const Value* pointer) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(pointer, roots, nullptr, /*MaxLookup=*/0);
  return roots;
}

bool is_own_root(const Value* root) {
  if (const auto* global = dyn_cast<GlobalVariable>(root)) return !global->isDeclaration();
  return isa<Argument, AllocaInst>(root) || is_fence(root) ||
         root->getType()->getPointerAddressSpace() != 0;
}

bool may_be_own(const Value* pointer) { return any_of(roots_of(pointer), is_own_root); }

bool may_be_hosts(const Value* pointer) {
  return any_of(roots_of(pointer), [](const Value* root) {
    return !is_own_root(root) && !isa<ConstantPointerNull, UndefValue>(root);
  });
}

/// Whether one of the device's own pointers becomes data, and could come back as the host's.
bool leaks_pointer(const Instruction& instruction) {
  if (isa<PtrToIntInst>(instruction))
    return may_be_own(instruction.getOperand(0)) &&
           !all_of(instruction.users(), [](const User* user) {
             return isa<ICmpInst>(user) ||
                    (isa<SubOperator>(user) && isa<PtrToIntOperator>(user->getOperand(0)) &&
                     isa<PtrToIntOperator>(user->getOperand(1)));
           });
  if (!isa<StoreInst, InsertValueInst, InsertElementInst, FreezeInst>(instruction)) return false;
  const Value* data = instruction.getOperand(isa<StoreInst, FreezeInst>(instruction) ? 0 : 1);
  return data->getType()->isPointerTy() && may_be_own(data);
}

/// For a pointer that may be either, computes which it is.
class Sides {
public:
  Value* is_hosts(Value* pointer) {
    LLVMContext& context = pointer->getContext();
    if (!may_be_own(pointer)) return ConstantInt::getTrue(context);
    if (!may_be_hosts(pointer)) return ConstantInt::getFalse(context);
    pointer = getUnderlyingObject(pointer, /*MaxLookup=*/0);
    if (Value* known = known_.lookup(pointer)) return known;

    if (auto* select = dyn_cast<SelectInst>(pointer)) {
      Value *one = is_hosts(select->getTrueValue()), *other = is_hosts(select->getFalseValue());
      return known_[pointer] = IRBuilder<>(select).CreateSelect(select->getCondition(), one, other);
    }
    auto* phi = cast<PHINode>(pointer);
    PHINode* side = IRBuilder<>(phi).CreatePHI(Type::getInt1Ty(context), phi->getNumOperands());
    known_[pointer] = side;
    for (Use& incoming : phi->incoming_values())
      side->addIncoming(is_hosts(incoming), phi->getIncomingBlock(incoming));
    return side;
  }

private:
  DenseMap<Value*, Value*> known_;
};

/// Makes loads of the copies from the host's memory.
void expand_copies(Function& kernel) {
  constexpr std::uint64_t longest_unrolled = 512;
  for (MemCpyInst* copy : all_of_kind<MemCpyInst>(kernel)) {
    if (!may_be_hosts(copy->getRawSource())) continue;
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    if (length && length->getZExtValue() <= longest_unrolled) {
      IRBuilder<> builder(copy);
      const Align from = copy->getSourceAlign().valueOrOne(),
                  to = copy->getDestAlign().valueOrOne();
      const Align word = commonAlignment(std::min(from, Align(8)), length->getZExtValue());
      for (std::uint64_t at = 0; at < length->getZExtValue(); at += word.value()) {
        Value* value = builder.CreateAlignedLoad(
            builder.getIntNTy(8 * word.value()),
            builder.CreatePtrAdd(copy->getRawSource(), builder.getInt64(at)), word);
        builder.CreateAlignedStore(value,
                                   builder.CreatePtrAdd(copy->getRawDest(), builder.getInt64(at)),
                                   commonAlignment(to, at));
      }
    } else {
      expandMemCpyAsLoop(copy, TargetTransformInfo(kernel.getParent()->getDataLayout()));
    }
    copy->eraseFromParent();
  }
}

std::pair<Value*, std::int64_t> base_and_offset(Value* pointer, const DataLayout& layout) {
  APInt offset(64, 0);
  Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
  return {base, offset.getSExtValue()};
}

/// The copy has no other writers, and no type.
void redirect(LoadInst& load, Value* address) {
  load.setOperand(LoadInst::getPointerOperandIndex(), address);
  load.setAtomic(AtomicOrdering::NotAtomic);
  load.setVolatile(false);
  load.dropUnknownNonDebugMetadata();
}

} // namespace

std::optional<NamedCapture> HostReads::locate(Value* address) const {
  const DataLayout& layout = kernel_.getParent()->getDataLayout();
  auto [base, offset] = base_and_offset(address, layout);
  if (auto* global = dyn_cast<GlobalVariable>(base);
      global && global->isDeclaration() && !global->isThreadLocal())
    return NamedCapture{global->getName().str(), Capture::Base::global, 0, offset, 0, 0};

  if (auto* cast = dyn_cast<IntToPtrInst>(base)) base = cast->getOperand(0);
  auto* load = dyn_cast<LoadInst>(base);
  if (!load || layout.getTypeStoreSize(load->getType()) != sizeof(void*)) return std::nullopt;
  const auto [holder, where] = base_and_offset(load->getPointerOperand(), layout);
  if (holder == kernel_.getArg(closure_argument))
    return NamedCapture{"", Capture::Base::closure, where, offset, 0, 0};
  const std::int64_t in_words = where - std::int64_t{offsetof(Host, words)};
  if (holder == kernel_.getArg(host_argument) && in_words >= 0)
    return NamedCapture{"", Capture::Base::words, in_words, offset, 0, 0};
  return std::nullopt;
}

// Null if there is no room.
Value* HostReads::place_for(NamedCapture capture, Instruction* before) {
  const auto known = find_if(captures_, [&](const NamedCapture& other) {
    return std::tie(other.global, other.base, other.where, other.offset, other.size) ==
           std::tie(capture.global, capture.base, capture.where, capture.offset, capture.size);
  });
  if (known != captures_.end()) {
    capture.word = known->word;
  } else {
    // The addresses of globals have no other way, so the last words are kept for them.
    const auto room = std::int64_t(Host().words.size()) - (capture.size > 0 ? 8 : 0);
    const std::int64_t words = std::max<std::int64_t>(divideCeil(capture.size, 8), 1);
    if (words_ + words > room) return nullptr;
    capture.word = std::exchange(words_, words_ + words);
    captures_.push_back(capture);
  }
  IRBuilder<> builder(before);
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), kernel_.getArg(host_argument),
                                            offsetof(Host, words) + 8 * capture.word);
}

void HostReads::capture() {
  expand_copies(kernel_);
  const DataLayout& layout = kernel_.getParent()->getDataLayout();
  for (bool has_found = true; std::exchange(has_found, false);)
    for (LoadInst* load : all_of_kind<LoadInst>(kernel_)) {
      std::optional<NamedCapture> capture = locate(load->getPointerOperand());
      if (!capture || may_be_own(load->getPointerOperand())) continue;
      capture->size = std::int64_t(layout.getTypeStoreSize(load->getType()));
      if (Value* place = place_for(*capture, load)) {
        redirect(*load, place);
        load->setAlignment(Align(8));
        has_found = true;
      }
    }
}

std::optional<Obstacle> HostReads::capture_globals() {
  Instruction* first = &*kernel_.getEntryBlock().getFirstInsertionPt();
  for (GlobalVariable& global : kernel_.getParent()->globals()) {
    global.removeDeadConstantUsers();
    if (!global.isDeclaration() || global.use_empty()) continue;
    Value* place =
        global.isThreadLocal()
            ? nullptr
            : place_for({global.getName().str(), Capture::Base::global, 0, 0, 0, 0}, first);
    if (!place) return Obstacle{"it uses the variable '" + demangle(global.getName()) + "'", ""};
    convertUsersOfConstantsToInstructions(&global);
    global.replaceAllUsesWith(IRBuilder<>(first).CreateLoad(global.getType(), place));
  }
  return std::nullopt;
}

std::optional<Obstacle> HostReads::page(Function& find_page) {
  if (std::optional<Obstacle> obstacle = capture_globals()) return obstacle;
  const auto all = instructions(kernel_);
  const auto leak = find_if(all, leaks_pointer);
  const auto reaches_host = [](const Value* operand) {
    return operand->getType()->isPointerTy() && may_be_hosts(operand);
  };

  std::vector<LoadInst*> loads;
  for (Instruction& instruction : all) {
    if (!instruction.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&instruction)) continue;
    const auto* call = dyn_cast<CallBase>(&instruction);
    const Value* address = getLoadStorePointerOperand(&instruction);
    if (address ? !reaches_host(address)
                : none_of(call ? call->args() : instruction.operands(), reaches_host))
      continue;
    if (leak != all.end()) return Obstacle{"it keeps pointers in an array", place_of(instruction)};
    if (!isa<LoadInst>(instruction))
      return Obstacle{"it changes or moves what is not its own", place_of(instruction)};
    loads.push_back(cast<LoadInst>(&instruction));
  }

  // Each side is found before any address changes.
  Sides sides;
  std::vector<Value*> is_hosts;
  is_hosts.reserve(loads.size());
  for (LoadInst* load : loads) is_hosts.push_back(sides.is_hosts(load->getPointerOperand()));
  for (const auto [load, on_host] : zip(loads, is_hosts)) {
    Value* address = load->getPointerOperand();
    BasicBlock* before = load->getParent();
    IRBuilder<> builder(SplitBlockAndInsertIfThen(on_host, load, false));
    const std::uint64_t size =
        kernel_.getParent()->getDataLayout().getTypeStoreSize(load->getType());
    // What is aligned lies on one page.
    Value* copy =
        builder.CreateCall(&find_page, {kernel_.getArg(host_argument),
                                        builder.CreatePtrToInt(address, builder.getInt64Ty()),
                                        builder.getInt64(load->getAlign() >= size ? 1 : size)});
    copy = builder.CreateAddrSpaceCast(builder.CreateIntToPtr(copy, builder.getPtrTy(1)),
                                       address->getType());
    PHINode* either = IRBuilder<>(load).CreatePHI(address->getType(), 2);
    either->addIncoming(address, before);
    either->addIncoming(copy, builder.GetInsertBlock());
    redirect(*load, either);
  }
  reads_pages_ = !loads.empty();
  return std::nullopt;
}

} // namespace hpcweave::gpu
