// The operations that a device does with the host's bits. Whatever is not listed stays on the host.
#include "lift.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

bool is_exact(const IntrinsicInst& call) {
  static const StringSet<> exact{
      "fabs",   "copysign", "sqrt",      "fma",        "floor",  "ceil", "trunc", "rint",
      "round",  "minnum",   "roundeven", "nearbyint",  "maxnum", "is",   "abs",   "ctlz",
      "cttz",   "ctpop",    "bswap",     "bitreverse", "fshl",   "fshr", "scmp",  "ucmp",
      "memcpy", "memmove",  "memset",    "expect",     "nvvm"};
  const StringRef family = call.getCalledFunction()->getName().split('.').second.split('.').first;
  return call.isAssumeLikeIntrinsic() || isa<MinMaxIntrinsic, BinaryOpIntrinsic>(call) ||
         exact.contains(family);
}

std::string name_of(const Function& function) {
  if (const Intrinsic::ID id = function.getIntrinsicID())
    return Intrinsic::getBaseName(id).split('.').second.str();
  const std::string name = demangle(function.getName());
  return name.substr(0, name.find('(', 1));
}

std::optional<std::string> objection_to(const CallBase& call) {
  if (call.isInlineAsm()) return "it has assembly code";
  const Function* callee = call.getCalledFunction();
  if (!callee) return "it calls a function through a pointer";
  if (isa<ConstrainedFPIntrinsic>(call)) return "its unit uses the floating-point environment";
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (callee->getName() == give_up_name || is_fence(&call) || is_steady_root(&call) ||
      (intrinsic && is_exact(*intrinsic)))
    return std::nullopt;
  if (!callee->isDeclaration()) return "'" + name_of(*callee) + "' is recursive";
  if (callee->getIntrinsicID() == Intrinsic::threadlocal_address)
    return "it uses a thread_local variable";
  if (name_of(*callee) == "operator new") return "it allocates memory";
  return "it calls '" + name_of(*callee) + "'";
}

bool is_odd_float(const Value* value) {
  const Type* type = value->getType()->getScalarType();
  return type->isFloatingPointTy() && !type->isFloatTy() && !type->isDoubleTy();
}

std::optional<std::string> objection_to(const Instruction& instruction) {
  if (is_odd_float(&instruction) || any_of(instruction.operands(), is_odd_float))
    return "it uses a floating-point type other than float and double";
  if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    if (auto objection = objection_to(*call)) return objection;
  } else if (any_of(instruction.operands(), [](const Value* it) { return isa<Function>(it); })) {
    return "it takes the address of a function";
  }
  if (const auto* alloca = dyn_cast<AllocaInst>(&instruction); alloca && !alloca->isStaticAlloca())
    return "it has an array of variable length";
  if (instruction.getOpcode() == Instruction::FRem) return "it calls 'fmod'";
  if (isa<FenceInst, IndirectBrInst, VAArgInst>(instruction))
    return std::string("it needs the instruction '") + instruction.getOpcodeName() + "'";
  return std::nullopt;
}

/// Null if `instruction` needs none.
Value* substitute_for(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  Type *type = instruction.getType(), *wide = builder.getDoubleTy();
  if (instruction.getOpcode() == Instruction::FRem && (type->isFloatTy() || type == wide)) {
    Value* rest = builder.CreateCall(
        instruction.getModule()->getOrInsertFunction("hpcweave_gpu_fmod", wide, wide, wide),
        {builder.CreateFPExt(instruction.getOperand(0), wide),
         builder.CreateFPExt(instruction.getOperand(1), wide)});
    return builder.CreateFPTrunc(rest, type);
  }
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  const bool rounds_away = id == Intrinsic::lround || id == Intrinsic::llround;
  if (!rounds_away && id != Intrinsic::lrint && id != Intrinsic::llrint) return nullptr;
  return builder.CreateFPToSI(
      builder.CreateUnaryIntrinsic(rounds_away ? Intrinsic::round : Intrinsic::rint,
                                   call->getArgOperand(0)),
      type);
}

} // namespace

void substitute_operations(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (Value* substitute = substitute_for(instruction)) {
        instruction.replaceAllUsesWith(substitute);
        instruction.eraseFromParent();
      }
}

std::optional<Obstacle> check(const Function& kernel) {
  for (const Instruction& instruction : instructions(kernel))
    if (const std::optional<std::string> text = objection_to(instruction))
      return Obstacle{*text, place_of(instruction)};
  return std::nullopt;
}

} // namespace hpcweave::gpu
