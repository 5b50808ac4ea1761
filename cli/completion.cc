#include <fmt/ranges.h>

#include <ranges>

#include "command.h"
#include "tamis/base/words.h"

namespace tamis::cli {
namespace {

std::vector<std::string> long_flags(const Command& command) {
  CommonFlags unused;
  std::vector<ArgumentGroup> groups = command.groups;
  groups.push_back(common_flags(command, unused));
  std::vector<std::string> flags;
  for (const ArgumentGroup& group : groups) {
    for (const Argument& argument : group.arguments) {
      for (const auto name : std::views::split(argument.names, ',')) {
        if (std::string_view(name.begin(), name.end()).starts_with("--")) flags.emplace_back(name.begin(), name.end());
      }
    }
  }
  flags.emplace_back("--help");
  return flags;
}

// Anything but a command or a flag is left to the shell, which offers files.
std::string bash_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    cases += fmt::format("    {}) words=\"{}\" ;;\n", command.name, fmt::join(long_flags(command), " "));
  }
  return fmt::format(R"sh(_tamis() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if [[ $COMP_CWORD == 1 ]]; then
    words="{}--help --version"
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _tamis tamis
)sh",
                     names, cases);
}

std::string fish_script(std::span<const Command> commands) {
  std::string script;
  for (const Command& command : commands) {
    script +=
        fmt::format("complete -c tamis -f -n __fish_use_subcommand -a {} -d \"{}\"\n", command.name, command.summary);
    for (const std::string& flag : long_flags(command))
      script +=
          fmt::format("complete -c tamis -n '__fish_seen_subcommand_from {}' -l {}\n", command.name, flag.substr(2));
  }
  return script;
}

void run(const std::string& name, Session& session) {
  const std::size_t shell = choose("the shell", name, std::to_array<std::string_view>({"bash", "zsh", "fish"}));
  if (shell == 1) session.print("autoload -U +X bashcompinit && bashcompinit\n");
  session.print((shell == 2 ? fish_script : bash_script)(all_commands()));
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {
      .name = "completion",
      .summary = "Print a script with which a shell completes commands and flags.",
      .example = "source <(tamis completion bash)",
      .groups = {{"", {{"SHELL", "", shell.get(), "bash, zsh or fish.", true}}}},
      .run = [shell](Session& session) { run(*shell, session); },
  };
}

}  // namespace tamis::cli
