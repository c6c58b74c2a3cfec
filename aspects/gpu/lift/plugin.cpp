// A pass plug-in for Clang. Before the host's module is optimised, it replaces each call of
// hpcweave_gpu_lift with the Code of that call's entry.
#include "lift.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include <dlfcn.h>
#include <map>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

/// One call of hpcweave_gpu_lift.
struct Request {
  explicit Request(CallBase& call)
      : call(&call), entry(cast<Function>(call.getArgOperand(0))),
        find_page(cast<Function>(call.getArgOperand(1))),
        log_call(cast<Function>(call.getArgOperand(2))) {
    getConstantStringInfo(call.getArgOperand(3), subject);
    getConstantStringInfo(call.getArgOperand(4), obstacle);
  }

  CallBase* call;
  const Function *entry, *find_page, *log_call;
  StringRef subject, obstacle;
};

/// Brings in the maths functions and the random numbers that `device` calls.
void link_library(Module& device) {
  Dl_info plugin;
  dladdr(reinterpret_cast<void*>(&link_library), &plugin);
  SmallString<256> path(plugin.dli_fname);
  sys::path::replace_extension(path, "bc");
  SMDiagnostic error;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, error, device.getContext());
  if (!library) report_fatal_error("cannot read '" + path + "': " + error.getMessage(), false);
  Linker::linkModules(device, std::move(library), Linker::LinkOnlyNeeded);
}

void print_note(StringRef place, StringRef subject, const Obstacle& obstacle) {
  errs() << place << ": note: this " << subject << " runs on the host, as " << obstacle.text;
  if (!obstacle.place.empty() && obstacle.place != place) errs() << " at " << obstacle.place;
  errs() << '\n';
}

void explain(const Request& request, const Obstacle& obstacle) {
  const std::string place = place_of_program(*request.entry);
  print_note(place.empty() ? request.entry->getParent()->getSourceFileName() : place,
             request.subject, obstacle);
}

/// Replaces the calls of hpcweave_gpu_note with one note for each line.
void print_notes(Module& module) {
  Function* marker = module.getFunction("hpcweave_gpu_note");
  if (!marker) return;
  std::map<std::pair<StringRef, std::uint64_t>, StringRef> obstacles;
  for (User* user : make_early_inc_range(marker->users())) {
    auto* call = cast<CallBase>(user);
    StringRef file;
    getConstantStringInfo(call->getArgOperand(0), file);
    const std::uint64_t line = cast<ConstantInt>(call->getArgOperand(1))->getZExtValue();
    getConstantStringInfo(call->getArgOperand(2), obstacles[{file, line}]);
    call->eraseFromParent();
  }
  for (const auto& [place, text] : obstacles)
    print_note(place.first.str() + ":" + std::to_string(place.second), "kernel", {text.str(), ""});
}

Constant* constant_in(Module& module, Constant* value) {
  auto* global = new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage,
                                    value, "hpcweave.gpu");
  global->setAlignment(Align(8));
  return global;
}

/// Null for no `records`.
Constant* array_in(Module& module, ArrayRef<Constant*> records) {
  return records.empty() ? ConstantPointerNull::get(PointerType::get(module.getContext(), 0))
                         : constant_in(module, ConstantStruct::getAnon(records));
}

/// An array of Contributor, with the host's `functions`.
Constant* contributors_in(Module& module, ArrayRef<const Function*> functions) {
  IRBuilder<> builder(module.getContext());
  std::vector<Constant*> records;
  for (const Function* function : functions)
    records.push_back(
        ConstantStruct::getAnon({module.getFunction(function->getName()),
                                 builder.getInt64(function->getParamDereferenceableBytes(1))}));
  return array_in(module, records);
}

Constant* code_of(const Lifted& lifted, Constant* contributors, Module& module) {
  IRBuilder<> builder(module.getContext());
  Constant* null = ConstantPointerNull::get(builder.getPtrTy());
  const auto number = [&](auto value) { return builder.getInt64(std::int64_t(value)); };
  const auto text = [&](StringRef value) {
    return value.empty()
               ? null
               : constant_in(module, ConstantDataArray::getString(module.getContext(), value));
  };
  std::vector<Constant*> captures, inputs;
  captures.reserve(lifted.captures.size());
  for (const NamedCapture& capture : lifted.captures)
    captures.push_back(ConstantStruct::getAnon(
        {capture.global.empty() ? null : module.getNamedValue(capture.global), number(capture.base),
         number(capture.where), number(capture.offset), number(capture.size),
         number(capture.word)}));
  if (lifted.inputs)
    for (const auto& [base, offset, size] : *lifted.inputs)
      inputs.push_back(ConstantStruct::getAnon({number(base), number(offset), number(size)}));
  return constant_in(
      module,
      ConstantStruct::getAnon(
          {text(lifted.ptx), text(lifted.name), text(lifted.obstacle ? lifted.obstacle->text : ""),
           array_in(module, captures), number(captures.size()), number(lifted.may_give_up),
           number(lifted.reads_pages), number(lifted.inputs.has_value()), array_in(module, inputs),
           number(inputs.size()), lifted.logs ? contributors : null}));
}

struct Lift : PassInfoMixin<Lift> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& analyses) {
    print_notes(module);
    Function* marker = module.getFunction("hpcweave_gpu_lift");
    if (!marker || marker->use_empty()) return PreservedAnalyses::none();
    std::vector<Request> requests;
    std::vector<const Function*> roots;
    const SmallVector<User*> calls(marker->users());
    for (User* user : reverse(calls)) {
      const Request& request = requests.emplace_back(*cast<CallBase>(user));
      roots.insert(roots.end(), {request.find_page, request.log_call});
      if (request.obstacle.empty()) roots.push_back(request.entry);
    }
    for (GlobalVariable& global : module.globals())
      if (!global.hasName()) global.setName("hpcweave.unnamed");

    const std::unique_ptr<Module> device = extract(module, roots);
    Constant* contributors = contributors_in(
        module, log_contributions(*device, *device->getFunction(requests[0].log_call->getName())));
    substitute_operations(*device);
    link_library(*device);
    give_up_on_failures(*device);
    for (const Request& request : requests) {
      Lifted lifted;
      if (request.obstacle.empty())
        lifted = compile(*device->getFunction(request.entry->getName()),
                         *device->getFunction(request.find_page->getName()));
      else
        lifted.obstacle = {request.obstacle.str(), ""};
      if (lifted.obstacle && !request.subject.empty()) explain(request, *lifted.obstacle);
      request.call->replaceAllUsesWith(code_of(lifted, contributors, module));
      request.call->eraseFromParent();
    }
    // The host cannot compile the entries.
    GlobalDCEPass().run(module, analyses);
    return PreservedAnalyses::none();
  }
};

} // namespace
} // namespace hpcweave::gpu

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "hpcweave-gpu", "1", [](llvm::PassBuilder& builder) {
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
                  passes.addPass(hpcweave::gpu::Lift());
                });
          }};
}
