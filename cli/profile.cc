#include "tamis/report/terminal/profile_summary.h"

#include "input.h"
#include "tamis/io/write.h"
#include "tamis/report/page.h"

namespace tamis::cli {
namespace {

struct Flags {
  Input input;
  std::optional<std::string> page;
};

void run(const Flags& flags, Session& session) {
  const Input& input = flags.input;
  session.outputs().protect(input.path());
  const auto page = flags.page ? std::optional(session.outputs().stage(*flags.page)) : std::nullopt;
  const TypingOptions typing = input.typing();
  const Profile profile = input.blame([&] {
    return make_profile(*input.open(session), typing, flags.input.settings().keep_codes, input.short_name(),
                        session.job(), session.memory());
  });
  if (page) write_text(*page, page_html(profile_json(profile, true, session.job())));
  session.outputs().commit();
  session.print(session.wants_json() ? profile_json(profile, false, session.job())
                                     : profile_summary(profile, Session::width()));
}

}  // namespace

Command profile_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "profile",
      .summary = "Show each column's kind, gaps, values and box plot.",
      .example = "tamis profile houses.csv -o houses.html",
      .groups = {{"",
                  {flags->input.file(),
                   {"-o,--output", "PAGE", &flags->page, "Also draw it as a web page."},
                   flags->input.flag("keep_codes")}},
                 flags->input.flags()},
      .streams = true,
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
