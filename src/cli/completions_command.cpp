// Scripts for shells, made from the commands as they are declared.
#include <format>
#include <map>

#include "cli/commands.h"

namespace yardage {
namespace {

struct Words {
  std::string commands;
  std::string options;
};
// By the words that lead there, each with a space in front.
using Tree = std::map<std::string, Words>;

void add_words(const CLI::App& command, const std::string& path, Tree& tree) {
  Words& words = tree[path];
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) words.options += " --" + name;
  }
  for (const CLI::App* inner : command.get_subcommands({})) {
    words.commands += " " + inner->get_name();
    add_words(*inner, path + " " + inner->get_name(), tree);
  }
}

// Sets `commands` and `options` from the array `typed`. Bash and Zsh both run it.
std::string lookup(const Tree& tree) {
  std::string paths;
  std::string cases;
  for (const auto& [path, words] : tree) {
    paths += std::format("{}'{}'", paths.empty() ? "" : " | ", path);
    cases += std::format("    '{}') commands='{}' options='{}' ;;\n", path, words.commands, words.options);
  }
  return std::format(R"(  local at= word commands options
  for word in "${{typed[@]}}"; do
    case "$at $word" in {}) at="$at $word" ;; esac
  done
  case $at in
{}  esac
)",
                     paths, cases);
}

std::string bash(const Tree& tree) {
  return std::format(R"(_yardage() {{
  local typed=("${{COMP_WORDS[@]:1:COMP_CWORD-1}}")
{}  [[ $2 == -* ]] && commands=$options
  mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$2")
}}
complete -o default -F _yardage yardage
)",
                     lookup(tree));
}

std::string zsh(const Tree& tree) {
  return std::format(R"(#compdef yardage
_yardage() {{
  local typed=("${{(@)words[2,CURRENT-1]}}")
{}  [[ $PREFIX == -* ]] && commands=$options
  if [[ -n $commands ]]; then compadd -- ${{=commands}}; else _files; fi
}}
if [[ $funcstack[1] == _yardage ]]; then _yardage; else compdef _yardage yardage; fi
)",
                     lookup(tree));
}

std::string fish(const Tree& tree) {
  std::string script;
  for (const auto& [path, words] : tree) {
    const std::string typed = "string join ' ' -- '' (commandline -opc)[2..-1] ''";
    if (!words.commands.empty())
      script += std::format("complete -c yardage -f -n \"{} | string match -q '{} '\" -a '{}'\n", typed, path,
                            words.commands);
    script += std::format("complete -c yardage -n \"{} | string match -q '{} {}'\"", typed, path,
                          words.commands.empty() ? "*" : "");
    for (const std::string& option : CLI::detail::split(words.options.substr(1), ' '))
      script += " -l " + option.substr(2);
    script += '\n';
  }
  return script;
}

}  // namespace

void add_completions_command(CLI::App& app, Action& chosen) {
  struct Arguments {
    std::string shell;
    Tree tree;
  };
  const auto print = [](const Arguments& arguments, Context& /*context*/) {
    return Output{(arguments.shell == "bash" ? bash : arguments.shell == "zsh" ? zsh : fish)(arguments.tree)};
  };
  const auto [command, arguments] = add_command<Arguments>(
      app, chosen, "completions", "Print a script that completes commands and options in a shell",
      "  source <(yardage completions bash)", print);
  command.add_option("SHELL", arguments.shell, "bash, zsh or fish")
      ->required()
      ->transform(one_of({"bash", "zsh", "fish"}))
      ->option_text(" ");
  command.parse_complete_callback([&app, &tree = arguments.tree] { add_words(app, "", tree); });
}

}  // namespace yardage
