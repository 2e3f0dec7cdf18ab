// The `nd4j` command's arguments and exit codes.

#include "command_line.h"
#include "commands.h"

namespace {

using nd4j::tool::Job;

constexpr const char* kExamples = R"(Examples:
  nd4j inspect model.fb
  nd4j run model.fb --input image=x.npy --output softmax=y.npy
  nd4j run model.fb --input batch.npz --output results.npz
  nd4j inspect model.fb --dot after | dot -Tsvg > plan.svg
  nd4j bench model.fb --shape image=8x3x224x224 --trace trace.json
  nd4j ops conv2d

Exit codes: 0 on success, 1 if the work failed, 2 if the command line is wrong.)";

CLI::App* add_model_command(CLI::App& app, const std::string& name, const std::string& summary, Job& job) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("MODEL", job.model, "A file from SameDiff.save or asFlatFile")->required();
  command->add_option("-i,--input", job.inputs, "NAME=FILE.npy, or FILE.npz with arrays named after the inputs")
      ->allow_extra_args(false);
  command
      ->add_option("-o,--output", job.outputs,
                   name == "run"
                       ? "NAME to print, NAME=FILE.npy, or FILE.npz for all. Default: print those that no node reads"
                       : "NAME to compute. Default: those that no node reads")
      ->allow_extra_args(false);
  command->add_flag("--no-optimize", job.unoptimized, "Run each node as the file has it");
  if (name != "run")
    command->add_option("--shape", job.shapes, "NAME=2x3, for an input with no file. Default: open extents are 1")
        ->allow_extra_args(false);
  return command;
}

int run_command(int argc, char** argv) {
  CLI::App app("Runs, inspects and times SameDiff models.", "nd4j");
  app.footer(kExamples)->require_subcommand(1)->set_version_flag("--version", std::string(nd4j::version()));
  Job job;
  add_model_command(app, "run", "Run a model on .npy or .npz files", job)->callback([&] { run(job); });

  std::string drawing;
  CLI::App* inspector = add_model_command(app, "inspect", "List a model's inputs, outputs, ops and parameters", job);
  const CLI::Option* dot =
      inspector
          ->add_option("--dot", drawing, "Draw it for Graphviz instead, before (the default) or after optimisation")
          ->expected(0, 1)
          ->default_str("before")
          ->check(CLI::IsMember({"before", "after"}));
  inspector->callback([&] { dot->count() > 0 ? draw(job, drawing == "after") : inspect(job); });

  double seconds = 2;
  std::string trace;
  CLI::App* timer = add_model_command(app, "bench", "Time a model, and each of its steps", job);
  timer->add_option("--seconds", seconds, "How long to measure")->capture_default_str()->check(CLI::Range(0.0, 1e6));
  timer->add_option("--trace", trace, "Write one run as a trace that Perfetto opens");
  timer->callback([&] { bench(job, seconds, trace); });

  std::string op;
  CLI::App* lister = app.add_subcommand("ops", "List the named ops, or describe one");
  lister->add_option("NAME", op, "An op's name or synonym");
  lister->callback([&] { nd4j::tool::describe_ops(op); });
  app.add_subcommand("info", "Show the build, the CPU's features and the devices")
      ->callback(nd4j::tool::describe_build);

  return nd4j::tool::parse_and_run(app, argc, argv);
}

}  // namespace

int main(int argc, char** argv) { return nd4j::tool::reporting_errors(run_command, argc, argv); }
