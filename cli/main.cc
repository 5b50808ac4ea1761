#include <iostream>
#include <new>
#include <ranges>

#include "command.h"
#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/linalg/blas.h"

namespace {

// A message may hold a file's name or its text.
void report(std::string_view message) {
  std::cerr << "tamis: ";
  for (const auto line : std::views::split(message, '\n'))
    std::cerr << tamis::printable({line.begin(), line.end()}) << '\n';
}

}  // namespace

int main(int count, char** words) {
  using namespace tamis;
  stop_blas_threads();
  try {
    const std::vector commands = cli::all_commands();
    cli::CommonFlags common;
    if (const cli::Command* command = cli::parse({words, static_cast<std::size_t>(count)}, commands, common)) {
      cli::Session session(common);
      command->run(session);
    }
    return 0;
  } catch (const Error& error) {
    report(error.what());
    return error.fault() == Fault::usage ? 2 : 1;
  } catch (const std::bad_alloc&) {
    std::cerr << "tamis: there is not enough memory\n";
  } catch (const std::exception& error) {
    report(error.what());
  }
  return 1;
}
