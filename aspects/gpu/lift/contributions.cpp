// A sweep may call `contribute` on a reduction, which lies on the host. A device logs such calls,
// and the host makes them afterwards, as their order does not matter.
#include "lift.hpp"

#include <llvm/IR/IRBuilder.h>

namespace hpcweave::gpu {

using namespace llvm;

std::vector<const Function*> log_contributions(Module& module, Function& log_call) {
  std::vector<const Function*> contributors;
  for (Function& function : module) {
    const StringRef name = function.getName();
    if (!name.starts_with("_ZN8hpcweave14BasicReductionI") || !name.contains("E10contributeI"))
      continue;
    function.deleteBody();
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
    builder.CreateCall(&log_call, {builder.getInt64(contributors.size()), function.getArg(0),
                                   function.getArg(1),
                                   builder.getInt64(function.getParamDereferenceableBytes(1))});
    builder.CreateRetVoid();
    contributors.push_back(&function);
  }
  return contributors;
}

bool connect_log(Function& kernel) {
  Function* marker = kernel.getParent()->getFunction("hpcweave_gpu_host");
  if (!marker || marker->use_empty()) return false;
  for (User* user : make_early_inc_range(marker->users())) {
    auto* call = cast<Instruction>(user);
    // What remains elsewhere is recursive, and so stays on the host.
    if (call->getFunction() != &kernel) continue;
    call->replaceAllUsesWith(kernel.getArg(host_argument));
    call->eraseFromParent();
  }
  return true;
}

} // namespace hpcweave::gpu
