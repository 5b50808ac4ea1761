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
                       typing.date_order != DateOrder::unknown || !typing.date_formats.empty() || typing.first_year;
  if ((format == Format::parquet || format == Format::arrow) && !retypes &&
      std::filesystem::is_regular_file(input.path())) {
    const Copied copied = copy_columnar(input.path(), typing.unread, destination, session.job(), session.memory());
    return {copied.rows, copied.columns};
  }
  Table table = read_table(*source, typing, session.job(), {}, session.memory());
  remove_unread(table);
  const auto rows = batches_of(table, rows_within(kBatchBytes / 2, table.row_bytes(), MemorySource::kBatchRows));
  return {write_table(*rows, destination, session.job(), session.memory()), table.schema.fields.size(), table.findings,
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
