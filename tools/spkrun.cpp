#include <chrono>

#include "compiler/eval/params.h"
#include "compiler/values/printing.h"
#include "runtime/support/files.h"
#include "tools/cli/command_line.h"
#include "tools/cli/printing.h"
#include "tools/cli/terminal.h"
#include "tools/common/spike_table.h"

namespace spk {
namespace {

int runTests(const RunFlags& flags, Terminal& terminal) {
  std::vector<Value> outcomes;
  int failed = 0;
  for (const std::filesystem::path& file : flags.files) {
    Job job(file, flags.options, terminal);
    job.evaluate();
    for (const Ref<Closure>& test : std::vector(job.interpreter().tests())) {
      const std::string& name = test->function.name;
      if (name.find(flags.only) == std::string::npos) continue;
      bool passed = true;
      try {
        job.interpreter().runTest(*test);
      } catch (const Error& error) {
        terminal.report(error);
        passed = false;
        ++failed;
      }
      outcomes.push_back(recordOf({{"file", file.string()}, {"name", name}, {"passed", passed}}));
      terminal.clear();
      if (!flags.json) (llvm::outs() << (passed ? "ok    " : "FAIL  ") << name << '\n').flush();
    }
  }
  const int64_t passed = std::ssize(outcomes) - failed;
  if (flags.json) {
    writeJson(recordOf({{"passed", passed}, {"failed", failed}, {"tests", outcomes}}),
              llvm::outs());
  } else {
    llvm::outs() << passed << " passed, " << failed << " failed";
  }
  llvm::outs() << '\n';
  return failed == 0 ? 0 : 1;
}

int run(RunFlags flags, Terminal& terminal) {
  if (flags.test) return runTests(flags, terminal);
  const auto started = std::chrono::steady_clock::now();
  RunRequest request{.steps = flags.steps, .runs = flags.runs};
  for (const auto& [name, text] : flags.inputs)
    request.inputs.emplace_back(name, dataFromText(text));
  flags.options.targetOptions.recordAll = !flags.spikes.empty();

  Job job(flags.files.front(), flags.options, terminal);
  const Image& image = job.image();
  if (flags.targetGiven && image.summary().target != flags.options.target->name()) {
    throw Error(Fault::Target, "this image was compiled for {}", image.summary().target)
        .at({flags.files.front()});
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  const double buildSeconds = elapsed.count() - job.interpreter().activity().stats.seconds;

  RunResult result;
  if (flags.spikes.empty()) {
    result = job.run(request);
  } else {
    writeFile(flags.spikes, [&](llvm::raw_ostream& out) {
      SpikeTable table(out, flags.runs || image.manifest().runs > 1);
      request.listener = &table;
      result = job.run(request);
    });
  }
  terminal.clear();
  if (flags.json) {
    printJson(result, buildSeconds, llvm::outs());
  } else {
    printOutputs(result.outputs, llvm::outs());
    llvm::outs().flush();
    if (result.stats.neurons > 0) terminal.print(describe(result.stats));
  }
  return 0;
}

}  // namespace
}  // namespace spk

int main(int argc, char** argv) {
  return spk::runProgram(
      [&](spk::Terminal& terminal) { return spk::run(spk::parseRunFlags(argc, argv), terminal); });
}
