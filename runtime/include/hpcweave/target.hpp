/// The annotation class: a program in three phases that aspects can name. A plain `main` works too.
#pragma once

#include <hpcweave/options.hpp>

namespace hpcweave {

class Target {
public:
  virtual ~Target() = default;

  virtual void Initialize() {}
  virtual void Processing() = 0;
  virtual void Finalize() {}

  /// Runs the three phases in turn.
  void execute(int argc, const char* const* argv) {
    argc_ = argc;
    argv_ = argv;
    Initialize();
    Processing();
    Finalize();
  }

protected:
  /// Reads the command line that `execute` was given.
  void parse_options(const std::vector<Option>& options) const {
    hpcweave::parse_options(argc_, argv_, options);
  }

private:
  int argc_ = 0;
  const char* const* argv_ = nullptr;
};

} // namespace hpcweave
