// A program that embeds spk: `distances FILE.spk TARGET` prints the output `distance`.
#include "compiler/values/printing.h"
#include "runtime/support/stack.h"
#include "targets/registry.h"
#include "tools/common/job.h"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  spk::runOnLargeStack([&] {
    spk::Console console;
    spk::Job job(argv[1], {.stdlib = SPK_STDLIB, .target = &spk::targetNamed(argv[2])}, console);
    job.interpreter().givenParams().set("source", 1);
    const spk::RunResult result = job.run({});
    llvm::outs() << spk::toText(result.outputs.as<spk::Record>()->at("distance")) << '\n';
  });
} catch (const spk::Error& error) {
  llvm::errs() << error.render();
  return 1;
}
