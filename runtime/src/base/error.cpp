#include <hpcweave/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>

namespace hpcweave {
namespace {

constinit std::terminate_handler previous_handler = nullptr;

/// Bad input is no crash, so an Error that nothing catches ends in a message, not a core dump.
[[noreturn]] void report_uncaught() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception())
      std::rethrow_exception(uncaught);
  } catch (const Error& error) {
    std::cout.flush();
    std::fflush(nullptr);
    std::fprintf(stderr, "hpcweave: error: %s\n", error.what());
    std::_Exit(EXIT_FAILURE);
  } catch (...) {
    previous_handler();
  }
  previous_handler();
  std::abort();
}

// Before aspects start, which is before the program's globals are made.
[[gnu::constructor(101)]] void handle_uncaught() {
  previous_handler = std::set_terminate(report_uncaught);
}

} // namespace

Error::~Error() = default;

void stop_with(const Error& error) {
  try {
    throw error;
  } catch (...) {
    std::terminate();
  }
}

} // namespace hpcweave
