/// For the unit tests of several components.
#pragma once

#include <hpcweave/error.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace hpcweave {

/// `action` must throw an Error whose message contains `part`.
inline void expect_error(const std::string& part, const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "no error, instead of: " << part;
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(part), std::string::npos) << error.what();
  }
}

} // namespace hpcweave
