#include "tamis/report/profile.h"

#include "input.h"

namespace tamis::cli {
namespace {

void run(const Input& input, Session& session) {
  const Profile profile = input.blame([&] {
    const TypingOptions typing = input.typing();
    const auto source = input.open(session);
    Table table = read_table(*source, typing, session.job());
    remove_unread(table);
    return make_profile(std::move(table), input.name(), source->dialect().format, session.job());
  });
  session.print(session.wants_json() ? profile_json(profile) : profile_summary(profile, Session::width()));
}

}  // namespace

Command profile_command() {
  const auto input = std::make_shared<Input>();
  return {
      .name = "profile",
      .summary = "Show each column's kind, gaps, values and box plot.",
      .example = "tamis profile houses.csv",
      .groups = {{"", {input->file()}}, input->flags()},
      .run = [input](Session& session) { run(*input, session); },
  };
}

}  // namespace tamis::cli
