// Manual pages and shell completion, made from the options themselves so that they cannot drift.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace spk {

/// Adds `--generate=man|bash|zsh|fish`, which prints that form and ends the program.
void addGenerateFlag(CLI::App& app, const std::string& version);

}  // namespace spk
