/// The stages that turn a function of the host's module into a kernel; see gpu/code.hpp.
#pragma once

#include <hpcweave/aspects/gpu/code.hpp>

#include <llvm/IR/Module.h>

#include <optional>

namespace hpcweave::gpu {

/// Of a kernel's parameters.
inline constexpr unsigned job_argument = 0, closure_argument = 1, host_argument = 2;

/// Why a function cannot run on a device.
struct Obstacle {
  std::string text;  ///< as in "it calls 'printf'"
  std::string place; ///< in the program's own code, if known
};

// extract.cpp

inline constexpr const char* give_up_name = "hpcweave_gpu_give_up";

/// A module with all that `roots` reach. Variables that can change, or that hold addresses, stay
/// behind as declarations.
std::unique_ptr<llvm::Module> extract(const llvm::Module& whole,
                                      llvm::ArrayRef<const llvm::Function*> roots);
/// In place of `instruction` and the rest of its block.
void give_up_at(llvm::Instruction& instruction);
/// Has all code give up where it would throw, abort, or need the host's help.
void give_up_on_failures(llvm::Module& module);
/// "file:line" of the first function under `entry` that is the program's own, or nothing.
std::string place_of_program(const llvm::Function& entry);
/// Likewise, of the innermost such code from which `instruction` was inlined.
std::string place_of(const llvm::Instruction& instruction);

// guards.cpp

/// Whether it is a call that stands for dsl::fenced.
bool is_fence(const llvm::Value* value);
/// Has `kernel` give up before an access that leaves its fence, and removes those calls.
std::optional<Obstacle> check_fenced_accesses(llvm::Function& kernel);
/// Makes one guard of those that follow each other, so that the loads between them can overlap.
void merge_guards(llvm::Function& kernel);

// steadiness.cpp

/// Whether it is the call in `steady_on_device`.
bool is_steady_root(const llvm::Value* value);
/// What decides whether `kernel` gives up, if it is steady; see `Code::is_steady`.
std::optional<std::vector<Input>> inputs_of_guards(llvm::Function& kernel);
void remove_steady_roots(llvm::Function& kernel);

// contributions.cpp

/// Has each function `contribute` of a reduction call `log_call` instead. Returns them, by the
/// numbers that they pass.
std::vector<const llvm::Function*> log_contributions(llvm::Module& module,
                                                     llvm::Function& log_call);
/// Once all calls are inlined: gives `log_call` the kernel's Host. False if it is not called.
bool connect_log(llvm::Function& kernel);

// host_reads.cpp

/// A Capture, with the name of its global.
struct NamedCapture {
  std::string global;
  Capture::Base base;
  std::int64_t where, offset, size, word;
};

/// Redirects a kernel's reads of the host's memory. All its calls must have been inlined.
class HostReads {
public:
  explicit HostReads(llvm::Function& kernel) : kernel_(kernel) {}

  /// Turns those at places that are the same for all threads into Captures, while there is room.
  void capture();
  /// Has all others call `find_page`.
  std::optional<Obstacle> page(llvm::Function& find_page);

  const std::vector<NamedCapture>& captures() const { return captures_; }
  bool reads_pages() const { return reads_pages_; }

private:
  std::optional<NamedCapture> locate(llvm::Value* address) const;
  llvm::Value* place_for(NamedCapture capture, llvm::Instruction* before);
  std::optional<Obstacle> capture_globals();

  llvm::Function& kernel_;
  std::vector<NamedCapture> captures_;
  std::int64_t words_ = 0;
  bool reads_pages_ = false;
};

// check.cpp

/// Spells `fmod`, `lround` and the like in operations that a device has.
void substitute_operations(llvm::Module& module);
/// The first thing in `kernel` that a device cannot do, or would do with other bits than the host.
std::optional<Obstacle> check(const llvm::Function& kernel);

// compile.cpp

struct Lifted {
  std::string ptx, name;
  std::optional<Obstacle> obstacle;
  std::vector<NamedCapture> captures;
  std::optional<std::vector<Input>> inputs;
  bool may_give_up = false, reads_pages = false, logs = false;
};

/// `entry` and `find_page` are of one module, in which failures give up.
Lifted compile(const llvm::Function& entry, const llvm::Function& find_page);

} // namespace hpcweave::gpu
