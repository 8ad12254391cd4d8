#include "compiler/nir/import.h"
#include "compiler/nir/stimulus.h"
#include "compiler/nir/writer.h"
#include "compiler/passes/printing.h"
#include "compiler/readers/node_link.h"
#include "compiler/readers/text_file.h"
#include "compiler/scaffold/printing.h"
#include "compiler/syntax/documentation.h"
#include "compiler/syntax/formatter.h"
#include "runtime/support/files.h"
#include "targets/mapping/verify.h"
#include "targets/registry.h"
#include "tools/cli/command_line.h"
#include "tools/cli/printing.h"
#include "tools/cli/terminal.h"
#include "tools/common/destinations.h"
#include "tools/report/report.h"

namespace spk {
namespace {

SourceFile sourceIn(const std::filesystem::path& path) {
  return {path, std::string(TextFile(path).text())};
}

int format(const CompileFlags& flags, Terminal& terminal) {
  int status = 0;
  for (const std::filesystem::path& path : flags.files) {
    const SourceFile file = sourceIn(path);
    const std::string text = formatted(file);
    const auto write = [&](llvm::raw_ostream& out) { out << text; };
    if (!flags.check && !flags.inPlace) {
      flags.output.empty() ? write(llvm::outs()) : writeFile(flags.output, write);
    } else if (text != file.text && flags.check) {
      const size_t same = std::ranges::mismatch(text, file.text).in1 - text.begin();
      terminal.report(Error(Fault::Syntax, "this is not laid out")
                          .at(Location::in(file.path, file.text, same))
                          .help("run spkc --format --in-place"));
      status = 1;
    } else if (text != file.text) {
      writeFile(path, write);
    }
  }
  return status;
}

class Compilation {
 public:
  Compilation(const CompileFlags& flags, Terminal& terminal)
      : flags_(flags),
        terminal_(terminal),
        job_(flags.files.front(), optionsFor(flags), terminal, nirRequestFor(flags)) {}

  void run() {
    checkDestinations({{"-o", flags_.output}, {"--report", flags_.report}},
                      {{"the program", flags_.files.front()},
                       {"the stimulus", flags_.stimulus},
                       {"the profile", flags_.profile},
                       {"the chip's description", flags_.options.targetOptions.chip.value_or("")}});
    if (flags_.emit.empty()) return writeImage();
    if (flags_.output.empty()) return emit(llvm::outs());
    writeFile(flags_.output, [&](llvm::raw_ostream& out) { emit(out); });
  }

 private:
  static Options optionsFor(const CompileFlags& flags) {
    Options options = flags.options;
    options.target = nullptr;  // That makes `run` and `load` errors: an image cannot hold them.
    options.keepsSource = !flags.report.empty();
    return options;
  }

  static nir::Request nirRequestFor(const CompileFlags& flags) {
    nir::Request request = flags.nir;
    if (!flags.stimulus.empty()) request.stimulus = nir::readStimulus(flags.stimulus);
    if (flags.emit == "nir" && !nir::isNirFile(flags.files.front())) request.dt.reset();
    return request;
  }

  Program lower() {
    Program program = job_.lower();
    Manifest& manifest = program.manifest;
    if (flags_.steps)
      manifest.stopAfter = std::min(ticksIn(*flags_.steps, manifest.ticksPerStep), kNever - 1);
    return program;
  }

  const Image& compile() {
    Program program = lower();
    TargetOptions options = flags_.options.targetOptions;
    if (!flags_.profile.empty())
      options.spikeCounts = readSpikeCounts(flags_.profile, program.manifest.origins);
    const Target& target = *flags_.options.target;
    const bool onChip = &target != allTargets().front();
    if (flags_.verify && !onChip)
      terminal_.warn({{job_.file()}, "nothing is verified: choose a chip with --target"});
    if (!flags_.verify || !onChip) return job_.compile(std::move(program), target, options, true);

    options.recordAll = true;
    const Image& image = job_.compile(program, target, options, true);
    const mapping::Verified verified =
        mapping::verify(program, image, {flags_.options.seed, flags_.options.threads}, terminal_);
    terminal_.print(fmt::format("verified: all {} spikes of {} {} match the simulator's",
                                verified.spikes, verified.runs,
                                verified.runs == 1 ? "run" : "runs"));
    return image;
  }

  void writeImage() {
    const Image& image = compile();
    terminal_.throwIfInterrupted();
    if (!flags_.output.empty()) image.write(flags_.output);
    if (!flags_.report.empty())
      writeFile(flags_.report, [&](llvm::raw_ostream& out) { out << reportOf(job_); });
    terminal_.clear();
    if (flags_.json) return printJson(image.summary(), llvm::outs());
    llvm::outs() << describe(image.summary()) << '\n';
    image.report(llvm::outs());
  }

  void emit(llvm::raw_ostream& out) {
    const std::string& form = flags_.emit;
    if (form == "nir" && out.is_displayed())
      throw Error(Fault::File, "a NIR file is not text").help("name a file with -o");
    if (form == "scaffold") return printScaffold(*job_.evaluate(), out);
    if (form == "dot") return drawScaffold(*job_.evaluate(), out);
    if (form == "network") return printNetwork(lower(), out);
    if (form == "networkx") return writeNodeLink(lower(), out);
    if (form == "nir") return nir::writeNir(lower(), flags_.nir.dt, out);
    if (form == "docs") {
      out << documentationOf(sourceIn(flags_.files.front()));
    } else if (!compile().emit(form, out)) {
      throw Error(Fault::Target, "the target {} has no form '{}'", flags_.options.target->name(),
                  form)
          .help("choose a chip with --target");
    }
  }

  const CompileFlags& flags_;
  Terminal& terminal_;
  Job job_;
};

}  // namespace
}  // namespace spk

int main(int argc, char** argv) {
  return spk::runProgram([&](spk::Terminal& terminal) {
    const spk::CompileFlags flags = spk::parseCompileFlags(argc, argv);
    if (flags.format) return spk::format(flags, terminal);
    spk::Compilation(flags, terminal).run();
    return 0;
  });
}
