#pragma once

// The exit codes that the tools share.

#include <CLI/CLI.hpp>
#include <iostream>

#include "nd4j/error.h"
#include "text.h"

namespace nd4j::tool {

inline constexpr int kFailed = 1;
inline constexpr int kMisused = 2;

// The app's callbacks do the work.
inline int parse_and_run(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kMisused;
  }
  if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
  return 0;
}

inline int reporting_errors(int (*command)(int, char**), int argc, char** argv) {
  try {
    return command(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "error: " << printable(error.what()) << '\n';
    return kFailed;
  }
}

}  // namespace nd4j::tool
