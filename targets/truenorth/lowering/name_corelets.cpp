// Gives each core the corelet of the innermost brick call that all its neurons serve.
//
// Assumes `wireCores`. Guarantees that corelets nest as the bricks do, under the program's own.
#include <llvm/ADT/StringMap.h>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

/// The call that holds a population or another call: "a#1.b#2" for "a#1.b#2.cell", and "" at the
/// top.
llvm::StringRef enclosing(llvm::StringRef path) {
  return path.contains('.') ? path.rsplit('.').first : "";
}

llvm::StringRef commonCall(llvm::StringRef call, llvm::StringRef name) {
  while (!call.empty() &&
         !(name.startswith(call) && name.drop_front(call.size()).startswith("."))) {
    call = enclosing(call);
  }
  return call;
}

Corelet coreletOf(llvm::StringRef call, llvm::StringMap<Corelet>& known) {
  if (const auto found = known.find(call); found != known.end()) return found->second;
  Corelet parent = coreletOf(enclosing(call), known);
  parent.ancestors.insert(parent.ancestors.begin(), parent.id);
  const llvm::StringRef brick = call.substr(call.rfind('.') + 1).split('#').first;
  const Corelet corelet{brick.str(), known.size(), std::move(parent.ancestors)};
  return known[call] = corelet;
}

}  // namespace

void nameCorelets(const Origins& origins, Wiring& wiring) {
  llvm::StringMap<Corelet> known = {{"", {"program"}}};
  for (size_t index = 0; index < wiring.model.cores.size(); ++index) {
    Core& core = wiring.model.cores[index];
    const auto nameAt = [&](int n) -> llvm::StringRef {
      return origins.groupOf(wiring.ports.ownerOf[neuronAt(index, n)]).name;
    };
    llvm::StringRef call = enclosing(nameAt(0));
    for (int n = 1; n < kCoreSize && core.neurons[n].used() && !call.empty(); ++n) {
      call = commonCall(call, nameAt(n));
    }
    core.corelet = coreletOf(call, known);
  }
}

}  // namespace spk::truenorth
