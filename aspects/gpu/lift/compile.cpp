// Makes one kernel of an entry and all that it calls, and compiles that to PTX.
#include "lift.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/TargetMachine.h>

namespace hpcweave::gpu {
namespace {

using namespace llvm;

#if LLVM_VERSION_MAJOR >= 21
using TargetName = Triple;
#else
using TargetName = std::string;
#endif

/// The driver compiles PTX for any GPU from Volta on. Each product and each sum is rounded.
TargetMachine& nvptx() {
  static const std::unique_ptr<TargetMachine> machine = [] {
    const TargetName name("nvptx64-nvidia-cuda");
    std::string error;
    const Target* target = TargetRegistry::lookupTarget(name, error);
    if (!target) report_fatal_error(Twine("this Clang cannot compile for GPUs: ") + error, false);
    TargetOptions options;
    options.AllowFPOpFusion = FPOpFusion::Strict;
    return std::unique_ptr<TargetMachine>(
        target->createTargetMachine(name, "sm_70", "+ptx70", options, std::nullopt));
  }();
  return *machine;
}

void run_passes(Module& module, StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager cycles;
  ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  PassBuilder builder(&nvptx(), tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(cycles);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, cycles, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

/// Has every function inlined, and forgets what was asked of the host's code.
void retarget(Module& module) {
  module.setTargetTriple(TargetName(nvptx().getTargetTriple().str()));
  module.setDataLayout(nvptx().createDataLayout());
  for (GlobalObject& global : module.global_objects()) {
    global.setComdat(nullptr);
    global.setSection("");
    if (!global.isDeclaration()) global.setLinkage(GlobalValue::InternalLinkage);
  }
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setAttributes(function.getAttributes().removeFnAttributes(module.getContext()));
    function.addFnAttr(Attribute::AlwaysInline);
    function.setConvergent();
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallBase>(&instruction)) call->removeFnAttr(Attribute::NoInline);
  }
}

Function& wrap_in_kernel(Function& entry) {
  IRBuilder<> builder(entry.getContext());
  Type* pointer = builder.getPtrTy();
  Function* kernel =
      Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, false),
                       GlobalValue::ExternalLinkage, "hpcweave.kernel", entry.getParent());
  kernel->setCallingConv(CallingConv::PTX_Kernel);
  kernel->setConvergent();
  // A table for a switch could hold the device's own pointers, which would pass for the host's.
  kernel->addFnAttr("no-jump-tables", "true");
  const auto pass_by_value = [&](unsigned number, std::uint64_t size, Align alignment) {
    AttrBuilder attributes(entry.getContext());
    const std::uint64_t word = commonAlignment(std::min(alignment, Align(8)), size).value();
    attributes.addByValAttr(ArrayType::get(builder.getIntNTy(8 * word), size / word));
    kernel->addParamAttrs(number, attributes.addAlignmentAttr(alignment));
  };
  for (unsigned number = 0; number < 2; ++number)
    pass_by_value(number, entry.getParamDereferenceableBytes(number),
                  entry.getParamAlign(number).valueOrOne());
  pass_by_value(2, sizeof(Host), Align::Of<Host>());

  builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", kernel));
  builder.CreateCall(&entry, {kernel->getArg(0), kernel->getArg(1)});
  builder.CreateRetVoid();
  return *kernel;
}

/// False if the kernel never gives up.
bool end_threads_that_give_up(Function& kernel) {
  Function* give_up = kernel.getParent()->getFunction(give_up_name);
  if (!give_up || give_up->use_empty()) return false;
  BasicBlock* exit = BasicBlock::Create(kernel.getContext(), "", &kernel);
  IRBuilder<> builder(exit);
  static_assert(offsetof(Host, status) == 0 && offsetof(Status, gave_up) == 0);
  Value* status = builder.CreateLoad(builder.getInt64Ty(), kernel.getArg(host_argument));
  builder.CreateStore(builder.getInt64(1), builder.CreateIntToPtr(status, builder.getPtrTy(1)));
  builder.CreateRetVoid();
  for (User* user : make_early_inc_range(give_up->users())) {
    auto* call = cast<Instruction>(user);
    BranchInst::Create(exit, call->getIterator());
    call->getParent()->erase(call->getIterator(), call->getParent()->end());
  }
  return true;
}

/// As in "covered_sweep_heat_cpp_41". Without code of the program's, an entry that is a template
/// goes by the class that it is for.
std::string name_of(const Function& entry) {
  const StringRef full = entry.getSubprogram() ? entry.getSubprogram()->getName() : "kernel";
  const StringRef argument = full.rsplit("::").second.rtrim('>');
  std::string name = full.split('<').first.str();
  if (const std::string place = place_of_program(entry); !place.empty())
    name += "_" + sys::path::filename(place).str();
  else if (!argument.empty() && all_of(argument, isAlpha))
    name = argument;
  std::ranges::replace_if(name, [](char letter) { return !isAlnum(letter); }, '_');
  return name;
}

std::string emit(Module& module) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  nvptx().addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
  passes.run(module);
  return std::string(text);
}

} // namespace

Lifted compile(const Function& entry, const Function& find_page) {
  const std::unique_ptr<Module> module = extract(*entry.getParent(), {&entry, &find_page});
  retarget(*module);
  Function& kernel = wrap_in_kernel(*module->getFunction(entry.getName()));
  Function& finder = *module->getFunction(find_page.getName());
  finder.setLinkage(GlobalValue::ExternalLinkage);

  const std::string tidy = "function(sroa<modify-cfg>,early-cse,simplifycfg,sroa<modify-cfg>,"
                           "instcombine<no-verify-fixpoint>,simplifycfg)";
  run_passes(*module, "function(sroa,early-cse),always-inline,globaldce," + tidy);
  give_up_on_failures(*module);
  Lifted lifted;
  lifted.logs = connect_log(kernel);
  // The optimiser merges reads at different places, but it also unrolls loops over them.
  HostReads reads(kernel);
  reads.capture();
  run_passes(*module, "default<O3>");
  reads.capture();
  run_passes(*module, tidy);
  reads.capture();

  lifted.obstacle = check(kernel);
  if (!lifted.obstacle) lifted.obstacle = check_fenced_accesses(kernel);
  if (!lifted.obstacle) lifted.obstacle = reads.page(finder);
  if (lifted.obstacle) return lifted;
  StripDebugInfo(*module);
  merge_guards(kernel);
  finder.setLinkage(GlobalValue::InternalLinkage);
  run_passes(*module, "always-inline,globaldce," + tidy + ",function(loop-mssa(licm),gvn)");
  lifted.inputs = inputs_of_guards(kernel);
  remove_steady_roots(kernel);
  lifted.may_give_up = end_threads_that_give_up(kernel);
  lifted.captures = reads.captures();
  lifted.reads_pages = reads.reads_pages();
  kernel.setName(name_of(entry));
  lifted.name = kernel.getName();
  lifted.ptx = emit(*module);
  return lifted;
}

} // namespace hpcweave::gpu
