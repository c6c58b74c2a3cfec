// Takes functions out of the host's module, without the paths that only the host can take.
#include "lift.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <filesystem>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

bool stays_on_host(const Value* value) {
  const auto* variable = dyn_cast<GlobalVariable>(value);
  return variable && (!variable->isConstant() || !variable->hasDefinitiveInitializer() ||
                      variable->getInitializer()->needsRelocation());
}

/// The constants and functions that `roots` use, the nearest first.
SetVector<const Value*> reached_from(ArrayRef<const Function*> roots) {
  SetVector<const Value*> reached(roots.begin(), roots.end());
  const auto add_operands = [&](const User& user) {
    for (const Value* operand : user.operands())
      if (isa<Constant>(operand)) reached.insert(operand);
  };
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (const auto* function = dyn_cast<Function>(reached[next]))
      for_each(instructions(function), add_operands);
    else if (!stays_on_host(reached[next]))
      add_operands(*cast<User>(reached[next]));
  }
  return reached;
}

/// Calls that are rare, and that return: a read beyond a ghost ring, the first use of a static
/// variable, and a complex product that has come out as NaN.
bool needs_host(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (!call || !call->getCalledFunction()) return false;
  const StringRef name = call->getCalledFunction()->getName();
  return name.starts_with("_ZNK8hpcweave3dsl5Piece11read_beyond") ||
         is_contained({"__cxa_guard_acquire", "__muldc3", "__mulsc3"}, name);
}

bool is_real_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call && (!isa<IntrinsicInst>(call) || call->doesNotReturn());
}

void cut_failures(Function& function) {
  for (BasicBlock& block : function)
    if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
  removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);

  for (BasicBlock& block : function)
    if (const auto found = find_if(block, needs_host); found != block.end()) give_up_at(*found);

  // What cannot return is building a message, or the like.
  df_iterator_default_set<BasicBlock*> returning;
  for (BasicBlock& block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      for ([[maybe_unused]] BasicBlock* earlier : inverse_depth_first_ext(&block, returning))
        continue;
  for (BasicBlock& block : function)
    if (const auto call = find_if(block, is_real_call);
        call != block.end() && !returning.contains(&block))
      give_up_at(*call);
  removeUnreachableBlocks(function);
}

/// Nothing for hpcweave's code, or the standard library's.
std::string place_in_program(const DISubprogram& function, const DIFile& file, unsigned line) {
  const std::filesystem::path name = file.getFilename().str();
  const std::string path = file.getDirectory().str() / name;
  for (const char* folder : {"include/hpcweave/", "share/hpcweave/", "include/c++/"})
    if (StringRef(path).contains(folder)) return "";
  if (line == 0 || function.isArtificial()) return "";
  const bool is_as_given = file.getDirectory() == function.getUnit()->getDirectory();
  return (is_as_given ? name.string() : path) + ":" + std::to_string(line);
}

} // namespace

std::unique_ptr<Module> extract(const Module& whole, ArrayRef<const Function*> roots) {
  const SetVector<const Value*> reached = reached_from(roots);
  ValueToValueMapTy copies;
  std::unique_ptr<Module> part = CloneModule(whole, copies, [&](const GlobalValue* global) {
    return reached.contains(global) && !stays_on_host(global);
  });
  part->setModuleInlineAsm("");
  for (const GlobalValue& global : whole.global_values())
    if (auto* copy = cast<GlobalValue>(copies[&global]);
        !reached.contains(&global) && copy->use_empty())
      copy->eraseFromParent();
  return part;
}

void give_up_at(Instruction& instruction) {
  Module& module = *instruction.getModule();
  FunctionCallee callee =
      module.getOrInsertFunction(give_up_name, Type::getVoidTy(module.getContext()));
  CallInst* call = CallInst::Create(callee, "", instruction.getIterator());
  call->setDoesNotReturn();
  call->setDoesNotThrow();
  changeToUnreachable(&instruction);
}

void give_up_on_failures(Module& module) {
  for (Function& function : module)
    if (!function.isDeclaration()) cut_failures(function);
}

std::string place_of_program(const Function& entry) {
  for (const Value* value : reached_from(&entry)) {
    const auto* function = dyn_cast<Function>(value);
    const DISubprogram* source = function ? function->getSubprogram() : nullptr;
    if (!source || function->isDeclaration()) continue;
    if (auto place = place_in_program(*source, *source->getFile(), source->getLine());
        !place.empty())
      return place;
  }
  return "";
}

std::string place_of(const Instruction& instruction) {
  for (const DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
    if (auto place =
            place_in_program(*at->getScope()->getSubprogram(), *at->getFile(), at->getLine());
        !place.empty())
      return place;
  return "";
}

} // namespace hpcweave::gpu
