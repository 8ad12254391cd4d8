#include "compiler/debug/replay.h"

#include "runtime/engine/draw.h"

namespace spk {

Replay::Replay(const Program& source, const Image& image, BatchPlan plan, Console& console)
    : source_(source),
      plan_(std::move(plan)),
      limit_(plan_.limitFor(image.manifest())),
      key_{plan_.seed, plan_.firstNumber},
      onChip_(image.summary().chips > 0),
      console_(console),
      session_(image, plan_.threads, console) {}

void Replay::start(SpikeListener& listener) {
  session_.listen(&listener);
  session_.start(key_, plan_.inputs);
}

Tick Replay::runTo(Tick end, SpikeListener& listener) {
  start(listener);
  session_.resume(std::min(end, limit_.value_or(kNever - 1)), {});
  console_.throwIfInterrupted();
  return session_.now();
}

Tick Replay::runOut(SpikeListener& listener) {
  start(listener);
  session_.finish(limit_);
  console_.throwIfInterrupted();
  return session_.now();
}

std::optional<double> Replay::drawOf(Spike at) const {
  if (onChip_) return std::nullopt;
  return draw(drawKeyOf(key_), network().neurons[at.neuron].identity, at.tick);
}

}  // namespace spk
