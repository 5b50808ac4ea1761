#include <iostream>
#include <new>

#include "command.h"
#include "tamis/base/error.h"

int main(int count, char** words) {
  using namespace tamis;
  try {
    const std::vector commands = cli::all_commands();
    cli::CommonFlags common;
    if (const cli::Command* command = cli::parse({words, static_cast<std::size_t>(count)}, commands, common)) {
      cli::Session session(common);
      command->run(session);
    }
    return 0;
  } catch (const Error& error) {
    std::cerr << "tamis: " << error.what() << '\n';
    return error.fault() == Fault::usage ? 2 : 1;
  } catch (const std::bad_alloc&) {
    std::cerr << "tamis: there is not enough memory\n";
  } catch (const std::exception& error) {
    std::cerr << "tamis: " << error.what() << '\n';
  }
  return 1;
}
