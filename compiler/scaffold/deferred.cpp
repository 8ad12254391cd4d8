#include "compiler/scaffold/deferred.h"

#include "runtime/support/stack.h"

namespace spk {
namespace {

Value usedPartOf(const Value& value, const ast::Capture& capture) {
  const auto* record = value.as<Record>();
  if (!record || capture.whole) return value;
  Record::Fields used;
  for (const auto& field : record->fields) {
    if (llvm::is_contained(capture.members, field.first)) used.push_back(field);
  }
  // If a member is missing, all are kept, so that the error can suggest the right one.
  return used.size() == capture.members.size() ? recordOf(std::move(used)) : value;
}

}  // namespace

Value Rewriter::rewrite(const Value& value) {
  checkStack();
  return mapLeaves(value, [&](const Value& leaf) {
    if (!leaf.object() || leaf.as<String>()) return leaf;
    if (const auto known = done_.find(leaf.object()); known != done_.end()) {
      closuresMetAgain_ += llvm::is_contained(open_, leaf.object()) ? 1 : 0;
      return known->second;
    }
    seen_.push_back(leaf);
    const std::optional<Value> replaced = replace_(leaf);
    Value result = replaced ? *replaced : rewriteParts(leaf);
    return done_[leaf.object()] = std::move(result);
  });
}

Value Rewriter::rewriteParts(const Value& value) {
  if (value.as<Closure>()) return rewriteClosure(value);
  if (const auto* seen = deferredAs<Deferred::Observation>(value)) {
    return make<Deferred>(Deferred::Observation{seen->kind, rewrite(seen->subject),
                                                rewrite(seen->clock), seen->span, seen->keeps});
  }
  if (const auto* computed = deferredAs<Deferred::Computation>(value)) {
    return make<Deferred>(
        Deferred::Computation{rewrite(computed->function), rewrite(computed->arguments)});
  }
  if (const auto* across = deferredAs<Deferred::Across>(value)) {
    return make<Deferred>(Deferred::Across{rewrite(across->inner)});
  }
  return value;
}

Value Rewriter::rewriteClosure(const Value& value) {
  const Closure& original = *value.as<Closure>();
  auto copy = make<Closure>(original);
  done_[value.object()] = copy;  // It may capture itself.
  open_.push_back(value.object());
  for (size_t i = 0; i < original.captures.size(); ++i) {
    const std::optional<Value>& captured = original.captures[i]->value;
    if (!captured) continue;
    const size_t before = closuresMetAgain_;
    copy->captures[i] = make<Cell>(rewrite(usedPartOf(*captured, original.function.captures[i])));
    if (closuresMetAgain_ > before) copy->rings.push_back(copy->captures[i]);
  }
  open_.pop_back();
  return copy;
}

}  // namespace spk
