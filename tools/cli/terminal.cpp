#include "tools/cli/terminal.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <csignal>

#include "runtime/support/stack.h"
#include "tools/cli/command_line.h"

namespace spk {
namespace {

using namespace std::chrono_literals;

constexpr int kFailed = 1;
constexpr int kInternalFault = 70;
constexpr int kInterrupted = 128 + SIGINT;
constexpr int kBarWidth = 30;

Console* signalled = nullptr;

/// A second Ctrl-C ends the program at once.
void catchSignals(Console& console) {
  signalled = &console;
  struct sigaction action {};
  action.sa_handler = [](int) { signalled->interrupt(); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed pipe or a file past its size limit is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void flushResults() {
  llvm::raw_fd_ostream& out = llvm::outs();
  out.flush();
  const std::error_code problem = out.error();
  out.clear_error();
  if (problem) throw Error(Fault::File, "cannot write the results: {}", problem.message());
}

}  // namespace

Terminal::Terminal()
    : interactive_(llvm::sys::Process::StandardErrIsDisplayed()),
      colored_(interactive_ && !llvm::sys::Process::GetEnv("NO_COLOR")),
      nextDrawing_(Clock::now() + 500ms) {}

void Terminal::forgetInterrupt() {
  interrupt(false);
  catchSignals(*this);
}

void Terminal::clear() {
  if (std::exchange(barShown_, false)) llvm::errs() << "\r\033[K";
}

void Terminal::print(std::string_view line) {
  clear();
  llvm::errs() << line << '\n';
}

void Terminal::warn(const Note& warning) {
  const auto [text, isNew] = warned_.insert(renderWarning(warning, colored_));
  if (isNew) print(llvm::StringRef(*text).drop_back());
}

void Terminal::report(const Error& error) {
  print(llvm::StringRef(error.render(colored_)).drop_back());
}

void Terminal::progress(std::string_view activity, double done, double total) {
  if (!interactive_ || Clock::now() < nextDrawing_) return;
  nextDrawing_ = Clock::now() + 100ms;
  barShown_ = true;
  if (total <= 0) {
    llvm::errs() << fmt::format("\r{}: {:.0f}\033[K", activity, done);
    return;
  }
  const int filled = static_cast<int>(std::clamp(done / total, 0.0, 1.0) * kBarWidth);
  llvm::errs() << fmt::format("\r[{:<{}}] {:.0f} of {:.0f} {}\033[K", std::string(filled, '#'),
                              kBarWidth, done, total, activity);
}

int runProgram(llvm::function_ref<int(Terminal&)> body) {
  static Terminal terminal;
  catchSignals(terminal);
  int status = kFailed;
  try {
    try {
      runOnLargeStack([&] { status = body(terminal); });
    } catch (const Exit& exit) {
      status = exit.status;
    }
    terminal.clear();
    flushResults();
    terminal.throwIfInterrupted();
  } catch (const Interrupted&) {
    terminal.print("interrupted");
    status = kInterrupted;
  } catch (const Error& error) {
    terminal.report(error);
    status = kFailed;
  } catch (const std::bad_alloc&) {
    terminal.report(Error(Fault::Run, "out of memory"));
  } catch (const std::filesystem::filesystem_error& problem) {
    terminal.report(
        Error(Fault::File, "'{}': {}", problem.path1().string(), problem.code().message()));
  } catch (const std::system_error& problem) {
    terminal.report(Error(Fault::Run, "the system refused a request: {}", problem.what()));
  } catch (const std::exception& fault) {
    terminal.print(fmt::format("internal error, which is a fault in spk: {}", fault.what()));
    status = kInternalFault;
  }
  llvm::outs().flush();
  llvm::outs().clear_error();
  llvm::errs().clear_error();
  return status;
}

}  // namespace spk
