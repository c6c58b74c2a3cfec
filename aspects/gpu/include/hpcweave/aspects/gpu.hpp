/// Support for gpu.ah: the part that knows the program's types, and so is compiled with it.
#pragma once

#include <hpcweave/aspects/gpu/fill.hpp>
#include <hpcweave/aspects/gpu/routine.hpp>
#include <hpcweave/aspects/gpu/sweep.hpp>
#include <hpcweave/dsl/lattice.hpp>

namespace hpcweave::gpu {

inline constexpr char a_kernel[] = "kernel", a_side[] = "boundary function, and any kernel that "
                                                        "needs it,";
inline constexpr char no_form[] = "one of its arguments has no form for a device",
                      too_many[] = "it has over 24 fields or 16 reductions";

template <class Sweep> void whole_sweep(const Sweep& sweep, dsl::Piece& piece) { sweep(piece); }

template <class Sweep, const char* Obstacle> SweepForm declined() {
  return {.covered = &lift<whole_sweep<Sweep>, a_kernel, Obstacle>()};
}

template <class Form> SweepForm lifted() {
  using Sweep = Form::Sweep;
  using Device = Sweeper<Form>;
  constexpr auto idle =
      std::ranges::count(Device::term_types, TermType::Kind::none, &TermType::kind);
  if constexpr (Form::port_count > most_ports || Device::term_types.size() - idle > most_terms) {
    return declined<Sweep, too_many>();
  } else {
    SweepForm form{
        &lift<Device::covered_sweep, a_kernel>(),
        nullptr,
        Closure<Sweep>::is_copied,
        std::is_same_v<Form, Piecewise<Sweep>>,
        Form::port_count,
        Form::table_count,
        Device::term_types,
        [](const void* sweep) { return Form::needs(*static_cast<const Sweep*>(sweep)); }};
    if constexpr (Form::can_check) form.checked = &lift<Device::checked_sweep>();
    return form;
  }
}

template <class Sweep> SweepForm form_of(const Sweep& /*sweep*/) {
  return lifted<Piecewise<Sweep>>();
}

template <class... Parts> SweepForm form_of(const dsl::BoundSweep<Parts...>& /*sweep*/) {
  using Sweep = dsl::BoundSweep<Parts...>;
  if constexpr (requires { typename dsl::Elementwise<Sweep>::Terms; })
    return lifted<dsl::Elementwise<Sweep>>();
  else
    return declined<Sweep, no_form>();
}

template <class = void> Services lifted_services() {
  return {&lift<copy_entry>(), &lift<shift_entry>()};
}

/// Takes over `steps` runs of `kernel`, or returns false.
template <class Sweep> bool submit(const dsl::Kernel<Sweep>& kernel, Index steps) {
  return gpu::run(dsl::AnyKernel(kernel), gpu::form_of(kernel.sweep), lifted_services(), steps);
}

template <class Work> void offer(dsl::Routine<Work>& routine) {
  const Code& code = lift<routine_entry<Work>>();
  routine = {device_for(code, lifted_services()), &code};
}

/// Such a loop has no form for one element, and a thread for each block would gain nothing.
template <class Loop> void note_own_loop() {
  constexpr const char* file = Loop::filename();
  constexpr int line = Loop::line();
  hpcweave_gpu_note(file, line,
                    "the program loops over its blocks itself; for a GPU, use for_each");
}

template <class T, class Change>
void attach(dsl::SideRule& rule, std::type_identity<T> /*type*/, const Change& change) {
  const auto copy = std::make_shared<const Change>(change);
  const Call call{&lift<side_entry<T, Change>, a_side>(), copy.get(), Closure<Change>::is_copied};
  rule.attached = std::make_shared<const SideForm>(SideForm{call, copy});
}

} // namespace hpcweave::gpu
