#include "machine/thread.hpp"

#include "machine/error.hpp"

#include <algorithm>

namespace hpcweave::simulator {
namespace {

constexpr std::size_t max_call_depth = 256;

std::string to_string(Extent at) {
  using std::to_string;
  return '(' + to_string(at.x) + ", " + to_string(at.y) + ", " + to_string(at.z) + ')';
}

const char* name_of(Space space) {
  constexpr std::array names{"generic", "global", "constant", "shared", "local", "parameter"};
  return names[std::size_t(space)];
}

[[noreturn]] void out_of_bounds(Word offset, Word size, const char* what) {
  throw Error{Result::illegal_address, "out of bounds, at offset " + std::to_string(offset) +
                                           " of " + what + " of " + std::to_string(size) +
                                           " bytes"};
}

std::byte* within(std::vector<std::byte>& held, Word offset, unsigned bytes, const char* what) {
  if (offset >= held.size() || bytes > held.size() - offset)
    out_of_bounds(offset, held.size(), what);
  return held.data() + offset;
}

bool have_same_sizes(const Signature& a, const Signature& b) {
  return a.result.bytes == b.result.bytes &&
         std::ranges::equal(a.parameters, b.parameters, {}, &Area::bytes, &Area::bytes);
}

} // namespace

void Thread::start(Block& block, unsigned rank) {
  block_ = &block;
  rank_ = rank;
  state_ = State::ready;
  frames_.clear();
  local_.clear();
  enter(*block.launch->kernel, nullptr);
  next_ = block.launch->kernel->code.data();
}

void Thread::run(int accesses) {
  accesses_left_ = accesses;
  Word executed = 0;
  const Instruction* at = next_;
  try {
    for (; at; ++executed) at = at->run(*at, *this);
  } catch (Error& error) {
    error.message = place(*at) + ": " + error.message;
    throw;
  }
  block_->launch->kernel->usage.instructions += executed;
}

Extent Thread::index() const {
  const Extent shape = block_->launch->block;
  return {rank_ % shape.x, rank_ / shape.x % shape.y, rank_ / shape.x / shape.y};
}

std::string Thread::place(const Instruction& at) const {
  return "kernel " + block_->launch->kernel->name + ", PTX line " + std::to_string(at.line) +
         ", block " + to_string(block_->index) + ", thread " + to_string(index());
}

std::byte* Thread::locate(Space space, Word address, unsigned bytes, Access access) {
  try {
    if (address & (bytes - 1)) throw Error{Result::misaligned_address, "misaligned"};
    if (space != Space::generic) return locate_in(space, address, bytes, access);
    const Space named = address_map::space_of(address);
    return locate_in(named, address - address_map::window(named), bytes, access);
  } catch (Error& error) {
    constexpr std::array verbs{" load of ", " store of ", " atomic update of "};
    error.message = name_of(space) + (verbs[std::size_t(access)] + std::to_string(bytes)) +
                    " bytes at " + hex(address) + ": " + error.message;
    throw;
  }
}

std::byte* Thread::locate_in(Space space, Word address, unsigned bytes, Access access) {
  switch (space) {
  case Space::shared: return locate_shared(address, bytes);
  case Space::local:
    if (access == Access::update)
      throw Error{Result::invalid_address_space, "local memory has no atomics"};
    return within(local_, address, bytes, "a stack");
  case Space::parameter:
    if (access != Access::load)
      throw Error{Result::invalid_address_space, "a kernel's parameters are read-only"};
    return within(block_->launch->parameters, address, bytes, "parameters");
  default: return locate_global(space, address, bytes, access);
  }
}

std::byte* Thread::locate_global(Space space, Word address, unsigned bytes, Access access) {
  if (const Space named = address_map::space_of(address); named != Space::generic)
    throw Error{Result::invalid_address_space, name_of(named) + std::string(" memory is there")};
  Memory& memory = *block_->memory;
  std::byte* found = memory.locate(address, bytes);
  if (memory.is_constant(address) ? space == Space::global || access != Access::load
                                  : space == Space::constant)
    throw Error{Result::invalid_address_space,
                space == Space::constant ? "global memory is there" : "constant memory is there"};

  Usage& usage = block_->launch->kernel->usage;
  if (access != Access::store) usage.loaded += bytes;
  if (access != Access::load) {
    usage.stored += bytes;
    block_->launch->cache.note(address, bytes, ReadOnlyCache::stored);
  }
  --accesses_left_;
  return found;
}

std::byte* Thread::locate_shared(std::uint32_t address, unsigned bytes) {
  const Word variable = Word(address >> address_map::shared_shift) - 1;
  if (variable >= block_->shared.size())
    throw Error{Result::illegal_address, "out of bounds, in no shared variable"};
  auto& held = block_->shared[variable];
  if (held.empty()) {
    const Launch& launch = *block_->launch;
    held.resize(variable == 0 ? launch.dynamic_shared_bytes
                              : launch.kernel->module->shared_sizes[variable]);
    fill_with_garbage(held);
  }
  --accesses_left_;
  return within(held, address - address_map::shared_variable(variable), bytes, "a shared variable");
}

void Thread::enter(const Function& function, const Instruction* site) {
  const std::size_t first_byte = align_up(local_.size(), function.frame_alignment);
  const std::size_t first_register =
      frames_.empty() ? 0 : frames_.back().first_register + frames_.back().function->slot_count;
  if (frames_.size() == max_call_depth || first_byte + function.frame_bytes > max_local_bytes)
    throw Error{Result::hardware_stack_error, "the stack overflows in " + function.name};
  frames_.push_back({&function, site, first_register, first_byte});

  local_.resize(first_byte + function.frame_bytes);
  fill_with_garbage(std::span(local_).subspan(first_byte));
  if (register_stack_.size() < first_register + function.slot_count)
    register_stack_.resize(first_register + function.slot_count, garbage);
  registers_ = register_stack_.data() + first_register;
  registers_[frame_slot] = first_byte;
  for (const auto& [slot, value] : function.literals) registers_[slot] = value;
}

const Instruction* Thread::call(const Instruction& site, Word callee_address) {
  const Frame caller = frames_.back();
  const Call& call = caller.function->calls[site.offset];
  const auto& functions = caller.function->module->functions;
  const Word index = callee_address - address_map::function(0);
  if (index >= functions.size() || functions[index].is_kernel)
    throw Error{Result::illegal_address,
                "call of " + hex(callee_address) + ", which is no function of this module"};
  const Function& callee = functions[index];
  if (!have_same_sizes(call, callee.signature))
    throw Error{Result::illegal_instruction, "the call does not fit " + callee.name};

  enter(callee, &site);
  for (std::size_t i = 0; i < call.parameters.size(); ++i)
    std::copy_n(local_.data() + caller.first_byte + call.parameters[i].offset,
                call.parameters[i].bytes,
                local_.data() + frames_.back().first_byte + callee.signature.parameters[i].offset);
  return callee.code.data();
}

const Instruction* Thread::leave(const Instruction& done) {
  const Frame callee = frames_.back();
  if (!callee.site) return stop_after(done, State::exited);
  frames_.pop_back();
  const Frame& caller = frames_.back();
  const Area result = caller.function->calls[callee.site->offset].result;
  std::copy_n(local_.data() + callee.first_byte + callee.function->signature.result.offset,
              result.bytes, local_.data() + caller.first_byte + result.offset);
  local_.resize(caller.first_byte + caller.function->frame_bytes);
  registers_ = register_stack_.data() + caller.first_register;
  return callee.site + 1;
}

} // namespace hpcweave::simulator
