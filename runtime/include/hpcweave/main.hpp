/// Defines `main` to run the Target subclass that the macro CUSTOM_TARGET names. Include it last.
#pragma once

#include <hpcweave/target.hpp>

#include <type_traits>

#ifdef CUSTOM_TARGET
int main(int argc, char** argv) {
  static_assert(std::is_base_of_v<hpcweave::Target, CUSTOM_TARGET>);
  auto target = CUSTOM_TARGET(); // zeroes the members that have no initialiser
  // This form of cast also reaches a private base, which `class Sample : Base` declares.
  ((hpcweave::Target&)target).execute(argc, argv);
}
#endif
