#include "compiler/values/functions.h"

#include <algorithm>

namespace spk {
namespace {

size_t positionOf(std::string_view name, std::string_view callee,
                  llvm::ArrayRef<ParameterName> parameters) {
  const auto* found = std::ranges::find(parameters, name, &ParameterName::name);
  if (found != parameters.end()) return found - parameters.begin();
  std::vector<std::string> names;
  for (const ParameterName& parameter : parameters) names.emplace_back(parameter.name);
  throw Error(Fault::Name, "'{}' has no parameter '{}'", callee, name)
      .help(suggestName(name, names));
}

}  // namespace

BoundArguments bindArguments(std::string_view callee, llvm::ArrayRef<ParameterName> parameters,
                             Arguments arguments) {
  BoundArguments bound(parameters.size());
  size_t positional = 0;
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    const std::string_view name = arguments.names[i];
    const size_t position = name.empty() ? positional++ : positionOf(name, callee, parameters);
    if (position >= parameters.size()) {
      throw Error(Fault::Type, "too many arguments: '{}' takes {}, and was given {}", callee,
                  parameters.size(), arguments.values.size());
    }
    if (bound[position]) throw Error(Fault::Name, "'{}' is given twice", parameters[position].name);
    bound[position] = std::move(arguments.values[i]);
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (bound[i] || !parameters[i].required) continue;
    throw Error(Fault::Type, "'{}' needs a value for '{}'", callee, parameters[i].name);
  }
  return bound;
}

BoundArguments bindArguments(const ast::Function& function, Arguments arguments) {
  if (arguments.values.size() == function.parameters.size() && arguments.arePositional()) {
    return {std::move_iterator(arguments.values.begin()),
            std::move_iterator(arguments.values.end())};
  }
  llvm::SmallVector<ParameterName, 8> parameters;
  for (const ast::Parameter& parameter : function.parameters) {
    parameters.push_back({parameter.binding.name, parameter.fallback == nullptr});
  }
  return bindArguments(function.name, parameters, std::move(arguments));
}

}  // namespace spk
