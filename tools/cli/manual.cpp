#include "tools/cli/manual.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace spk {
namespace {

struct Flag {
  std::vector<std::string> names;  ///< With their dashes.
  std::string help;
  bool takesValue = false;
  std::string value;  ///< What the help calls it.
  std::vector<std::string> choices;

  bool takesFolder() const { return value == "DIR"; }
  bool takesFile() const { return value.find("FILE") != std::string::npos || value == "PATH"; }
};

std::vector<Flag> flagsOf(const CLI::App& app) {
  std::vector<Flag> flags;
  for (const CLI::Option* option : app.get_options(&CLI::Option::nonpositional)) {
    Flag& flag = flags.emplace_back();
    for (const std::string& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) flag.names.push_back("--" + name);
    flag.help = option->get_description();
    flag.takesValue = option->get_items_expected_max() > 0;
    // As in "TEXT:{a,b}".
    const std::string type = option->get_type_name();
    const auto [value, checks] = llvm::StringRef(type).split(':');
    flag.value = value;
    if (!checks.startswith("{")) continue;
    for (const llvm::StringRef choice : llvm::split(checks.trim("{}"), ','))
      flag.choices.push_back(choice.str());
  }
  return flags;
}

std::string escaped(std::string_view text, const std::map<char, std::string_view>& escapes) {
  std::string result;
  for (const char& c : text)
    result += escapes.contains(c) ? escapes.at(c) : std::string_view(&c, 1);
  return result;
}

std::string manPage(const CLI::App& app, const std::string& version) {
  const auto roff = [](std::string_view text) {
    return escaped(text, {{'-', "\\-"}, {'\\', "\\e"}, {'\'', "\\(aq"}});
  };
  const std::string& name = app.get_name();
  std::string purpose = llvm::StringRef(app.get_description()).rtrim('.').str();
  purpose.front() = llvm::toLower(purpose.front());
  std::string page = fmt::format(
      ".TH {} 1 \"\" \"spk {}\" \"User Commands\"\n.SH NAME\n{} \\- {}\n"
      ".SH SYNOPSIS\n.B {}\n.I FILE\n.RI [ options ]\n.SH DESCRIPTION\n{}\n.TP\n.I FILE\n{}.\n"
      ".SH OPTIONS\n",
      llvm::StringRef(name).upper(), version, name, roff(purpose), name,
      roff(app.get_description()), roff(app.get_option("FILE")->get_description()));
  for (const Flag& flag : flagsOf(app)) {
    const std::string value = flag.choices.empty() ? flag.value : llvm::join(flag.choices, "|");
    page += fmt::format(".TP\n\\fB{}\\fR{}\n\\&{}.\n", roff(llvm::join(flag.names, ", ")),
                        flag.takesValue ? " \\fI" + roff(value) + "\\fR" : "", roff(flag.help));
  }
  return page + fmt::format(
                    ".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nAn error in the program or its data, "
                    "or a failing test.\n.TP\n2\nWrong usage.\n.TP\n70\nA fault in spk itself.\n"
                    ".TP\n130\nInterrupted.\n.SH SEE ALSO\n.BR {} (1)\n.PP\nThe manual is in\n"
                    ".IR share/doc/spk ,\nand the examples and the standard library are in\n"
                    ".IR share/spk ,\nunder the prefix where spk is installed.\n",
                    name == "spkc" ? "spkrun" : "spkc");
}

/// Where this offers nothing, bash offers files.
std::string bashCompletion(const CLI::App& app) {
  std::string cases;
  std::vector<std::string> all;
  for (const Flag& flag : flagsOf(app)) {
    llvm::append_range(all, flag.names);
    if (!flag.takesValue || flag.takesFile() || flag.takesFolder()) continue;
    cases += fmt::format("    {}) words='{}' ;;\n", fmt::join(flag.names, " | "),
                         fmt::join(flag.choices, " "));
  }
  return fmt::format(R"(_{0}() {{
  local word=$2 flag=$3 words
  [[ $flag != = ]] || flag=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $flag in
{1}    *)
      [[ $word == -* ]] || return 0
      words='{2}'
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "${{word#=}}")
}}
complete -o default -F _{0} {0}
)",
                     app.get_name(), cases, fmt::join(all, " "));
}

/// It works both from a folder of $fpath and when it is sourced.
std::string zshCompletion(const CLI::App& app) {
  std::string specs;
  for (const Flag& flag : flagsOf(app)) {
    const std::string help = escaped(flag.help, {{'\'', "'\\''"}, {']', "\\]"}, {':', "\\:"}});
    const std::string action = flag.takesFolder()     ? "_directories"
                               : flag.takesFile()     ? "_files"
                               : flag.choices.empty() ? " "
                                                      : "(" + llvm::join(flag.choices, " ") + ")";
    for (const std::string& name : flag.names) {
      specs += flag.takesValue ? fmt::format("    '*{}{}[{}]:value:{}' \\\n", name,
                                             name.starts_with("--") ? '=' : '+', help, action)
                               : fmt::format("    '{}[{}]' \\\n", name, help);
    }
  }
  return fmt::format(R"(#compdef {0}

_{0}() {{
  _arguments -S \
{1}    '*:file:_files'
}}
if [[ $funcstack[1] == _{0} ]]; then _{0} "$@"; else compdef _{0} {0}; fi
)",
                     app.get_name(), specs);
}

std::string fishCompletion(const CLI::App& app) {
  std::string script;
  for (const Flag& flag : flagsOf(app)) {
    script += "complete -c " + app.get_name();
    for (const llvm::StringRef name : flag.names)
      script += (name.startswith("--") ? " -l " : " -s ") + name.ltrim('-').str();
    if (flag.takesValue) script += flag.takesFile() || flag.takesFolder() ? " -r" : " -x";
    if (!flag.choices.empty()) script += fmt::format(" -a '{}'", fmt::join(flag.choices, " "));
    script += fmt::format(" -d '{}'\n", escaped(flag.help, {{'\'', "\\'"}, {'\\', "\\\\"}}));
  }
  return script;
}

}  // namespace

void addGenerateFlag(CLI::App& app, const std::string& version) {
  const auto print = [&app, version](const std::string& form) {
    llvm::outs() << (form == "man"    ? manPage(app, version)
                     : form == "bash" ? bashCompletion(app)
                     : form == "zsh"  ? zshCompletion(app)
                                      : fishCompletion(app));
    throw CLI::Success();
  };
  app.add_option_function<std::string>("--generate", print,
                                       "Print the manual page, or a shell's completions")
      ->check(CLI::IsMember({"man", "bash", "zsh", "fish"}))
      ->type_name("");
}

}  // namespace spk
