#include "command.h"

#include <CLI/CLI.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/table/column.h"

namespace tamis::cli {
namespace {

// CLI11's own message does not say what is wanted.
std::string check_number(const std::string& text) {
  double value = 0;
  return CLI::detail::lexical_cast(text, value) ? "" : "it takes a number, not " + in_quotes(text);
}

void add_group(CLI::App& app, const ArgumentGroup& group) {
  for (const Argument& argument : group.arguments) {
    CLI::Option* option =
        std::visit(Overload{[&](bool* place) { return app.add_flag(argument.names, *place, argument.help); },
                            [&](std::vector<std::string>* place) {
                              return app.add_option(argument.names, *place, argument.help)->allow_extra_args(false);
                            },
                            [&]<class T>(T* place) {
                              CLI::Option* own = app.add_option(argument.names, *place, argument.help);
                              return std::is_assignable_v<T&, std::string> ? own : own->check(check_number);
                            }},
                   argument.place);
    option->required(argument.required)->option_text(argument.value.empty() ? " " : argument.value);
    if (argument.names.starts_with('-')) option->group(group.title);
  }
}

}  // namespace

Argument flag_for(const Setting& setting, std::string_view letter, std::string_view help) {
  Argument argument{fmt::format("{}{}{}", letter, letter.empty() ? "" : ",", as_flag(hint(setting.option))),
                    setting.value,
                    {},
                    std::string(help.empty() ? setting.help : help)};
  std::visit([&](auto* place) { argument.place = place; }, setting.place);
  if (std::holds_alternative<std::vector<std::string>*>(setting.place)) argument.help += " Can be repeated.";
  return argument;
}

ArgumentGroup common_flags(const Command& command, CommonFlags& common) {
  ArgumentGroup group{"GENERAL",
                      {{"--threads", "N", &common.threads, "Use at most N cores. Results are the same."},
                       {"--json", "", &common.json, "Print JSON in place of the summary."},
                       {"-q,--quiet", "", &common.quiet, "Print nothing but errors."}}};
  if (command.streams)
    group.arguments.push_back(
        {"--memory", "SIZE", &common.memory, "Stay within this, such as 2GB. Default: half of the machine's."});
  return group;
}

std::vector<Command> all_commands() {
  return {prep_command(),    apply_command(),   export_command(), compare_command(), convert_command(),
          profile_command(), entropy_command(), rank_command(),   select_command(),  tree_command(),
          explain_command(), tokens_command(),  images_command(), steps_command(),   completion_command()};
}

const Command* parse(std::span<char*> words, std::span<const Command> commands, CommonFlags& common) {
  CLI::App app("Tamis turns a raw table into a model-ready one, and shows why each column stayed or went.", "tamis");
  app.set_version_flag("--version", "tamis " TAMIS_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    CLI::App& part = *app.add_subcommand(command.name, command.summary)->footer("Example:\n  " + command.example);
    for (const ArgumentGroup& group : command.groups) add_group(part, group);
    add_group(part, common_flags(command, common));
    names.push_back(command.name);
  }
  if (words.size() > 1 && words[1][0] != '-' && std::ranges::find(names, words[1]) == names.end()) {
    misuse("there is no command {}.{}", in_quotes(words[1]), suggestion(words[1], names, "The commands are"));
  }
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& success) {
    app.exit(success);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::vector<std::string> extras = app.remaining(true);
    const bool has_extras = !extras.empty() && !extras[0].starts_with('-');
    misuse("{}.{} See tamis {}--help", printable(error.what()),
           has_extras ? " For several files, give their folder or a pattern in quotes." : "",
           chosen.empty() ? "" : chosen[0]->get_name() + ' ');
  }
  if (app.get_subcommands().empty()) misuse("a command is needed.\n\n{}", app.help());
  if (common.threads < 0) misuse("--threads cannot be negative");
  return &*std::ranges::find(commands, app.get_subcommands()[0]->get_name(), &Command::name);
}

}  // namespace tamis::cli
