#include "tamis/io/parts.h"
#include "tamis/io/write.h"
#include "written.h"

namespace tamis::cli {
namespace {

struct Flags {
  Input input;
  TableOutput output;
};

TableOutput::Summary convert(const Input& input, const Destination& destination, Session& session) {
  const TypingOptions typing = input.typing();
  const auto source = input.open(session);
  const Format format = format_of(input.path());
  const bool retypes = !typing.kinds.empty() || !typing.missing.empty() || typing.all || typing.decimal ||
                       typing.date_order != DateOrder::unknown;
  if ((format == Format::parquet || format == Format::arrow) && !retypes && find_parts(input.path()).empty()) {
    const Copied copied = copy_columnar(input.path(), typing.unread, destination, session.job());
    return {copied.rows, copied.columns};
  }
  Table table = read_table(*source, typing, session.job(), {}, session.memory());
  remove_unread(table);
  return {write_table(*batches_of(table), destination, session.job()), table.schema.fields.size(), table.findings,
          table.schema.fields};
}

}  // namespace

Command convert_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "convert",
      .summary = "Write a table as Tamis understands it, typed.",
      .example = "tamis convert listings.csv --encoding gbk -o listings.parquet",
      .groups = {{"OUTPUT", {flags->input.file(), flags->output.flag()}}, flags->input.flags()},
      .streams = true,
      .run =
          [flags](Session& session) {
            const Destination destination = flags->output.stage(flags->input, session);
            flags->output.finish(
                flags->input, flags->input.blame([&] { return convert(flags->input, destination, session); }), session);
          },
  };
}

}  // namespace tamis::cli
