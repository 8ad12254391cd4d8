#include "compiler/nir/hdf5/isolation.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>

#include "runtime/support/error.h"

namespace spk::nir {
namespace {

/// The child writes this, and then the result or the error's message.
struct Header {
  uint64_t bytes;
  std::optional<Fault> fault;
};

/// A crash must be silent, and leave no core file.
void crashQuietly() {
  sigset_t fatal;
  sigemptyset(&fatal);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGPROF}) {
    std::signal(signal, SIG_DFL);
    sigaddset(&fatal, signal);
  }
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  close(STDERR_FILENO);
}

[[noreturn]] void serve(llvm::function_ref<std::string()> work, int channel) {
  crashQuietly();
  Header header{};
  std::string reply;
  try {
    reply = work();
  } catch (const Error& error) {
    header.fault = error.fault();
    reply = error.what();
  } catch (...) {
    _exit(1);
  }
  allowSeconds(0);
  header.bytes = reply.size();
  llvm::raw_fd_ostream out(channel, false, true);
  out.write(reinterpret_cast<const char*>(&header), sizeof(header)) << reply;
  _exit(0);
}

bool receive(int channel, void* into, size_t bytes) {
  for (auto* next = static_cast<char*>(into); bytes > 0;) {
    const ssize_t got = llvm::sys::RetryAfterSignal(-1, read, channel, next, bytes);
    if (got <= 0) return false;
    next += got;
    bytes -= got;
  }
  return true;
}

}  // namespace

std::optional<std::string> runIsolated(llvm::function_ref<std::string()> work) {
  std::array ends = {-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  const int cause = errno;
  if (child == 0) {
    close(ends[0]);
    serve(work, ends[1]);
  }
  close(ends[1]);
  const auto cleanUp = llvm::make_scope_exit([&] {
    close(ends[0]);
    if (child > 0) llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  });
  if (child < 0) throw Error(Fault::Run, "cannot start a process: {}", std::strerror(cause));

  Header header{};
  if (!receive(ends[0], &header, sizeof(header))) return std::nullopt;
  std::string reply(header.bytes, '\0');
  if (!receive(ends[0], reply.data(), reply.size())) return std::nullopt;
  if (header.fault) throw Error(*header.fault, "{}", reply);
  return reply;
}

void allowSeconds(double seconds) {
  const itimerval timer{.it_value = {.tv_sec = static_cast<time_t>(std::ceil(seconds))}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace spk::nir
