// Lists the named ops that models need, and writes the header from which a library with only those is built.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command_line.h"
#include "nd4j/op_selection.h"

namespace {

constexpr const char* kExamples = R"text(Example:
  ./buildnativeoperations.sh --operations "$(blasbuild/cpu/blas/minifier first.fb second.fb)"

Exit codes: 0 on success, 1 if the work failed, 2 if the command line is wrong.)text";

int run_command(int argc, char** argv) {
  CLI::App app("Prints the named ops that SameDiff models need, separated by semicolons.", "minifier");
  app.footer(kExamples);
  std::vector<std::string> models;
  std::vector<std::string> names;
  std::string output;
  CLI::App* sources = app.add_option_group("Ops")->require_option(1, 0);
  sources->add_option("MODEL", models, "Files from SameDiff.save or asFlatFile");
  sources->add_option("--operations", names, "More ops, separated by semicolons")
      ->delimiter(';')
      ->allow_extra_args(false);
  app.add_option("-o,--output", output, "Also write OUTPUT.h, for CMake's ND4J_OP_SELECTION");
  app.add_flag("-l,-x,-e", "No effect, as in libnd4j");
  app.add_option("-a", "No effect, as in libnd4j");
  app.callback([&] {
    nd4j::OpSelection selection;
    for (const std::string& model : models) selection.add(nd4j::Graph::load(model));
    for (const std::string& name : names) selection.add(name);
    if (!output.empty()) nd4j::tool::write_text(output + ".h", selection.header());
    // A list that is empty would mean all ops to the build script.
    if (selection.names().empty()) selection.add("identity");
    fmt::print("{}\n", fmt::join(selection.names(), ";"));
  });
  return nd4j::tool::parse_and_run(app, argc, argv);
}

}  // namespace

int main(int argc, char** argv) { return nd4j::tool::reporting_errors(run_command, argc, argv); }
