// How a command declares its arguments. Only command.cc includes the parser, whose headers are slow to compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "session.h"
#include "tamis/recipe/settings.h"

namespace tamis::cli {

struct Argument {
  std::string names;  // "-o,--output", or "FILE" for one that is given by position.
  std::string value;  // What its value is called in the help; empty for a switch.
  std::variant<bool*, int*, std::optional<double>*, std::optional<std::uint64_t>*, std::string*,
               std::optional<std::string>*, std::vector<std::string>*>
      place;
  std::string help;
  bool required = false;
};

// The flag for a declared setting. `letter` is its short form, and `help` replaces the declared one.
Argument flag_for(const Setting& setting, std::string_view letter = {}, std::string_view help = {});

struct ArgumentGroup {
  std::string title;
  std::vector<Argument> arguments;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<ArgumentGroup> groups;
  bool streams = false;               // It takes tables of any length, and so --memory.
  std::function<void(Session&)> run;  // Keeps the arguments' places alive.
};

ArgumentGroup common_flags(const Command& command, CommonFlags& common);
std::vector<Command> all_commands();

// Parses the call, and fills `common` and the arguments of the command that it names. Returns null after showing help.
const Command* parse(std::span<char*> words, std::span<const Command> commands, CommonFlags& common);

// One file each.
Command apply_command();
Command compare_command();
Command completion_command();
Command convert_command();
Command entropy_command();
Command explain_command();
Command export_command();
Command images_command();
Command prep_command();
Command profile_command();
Command rank_command();
Command select_command();
Command steps_command();
Command tokens_command();
Command tree_command();

}  // namespace tamis::cli
