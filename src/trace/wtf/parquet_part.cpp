#include "trace/wtf/parquet_part.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <span>

#include "base/error.h"
#include "base/input_file.h"
#include "base/words.h"

namespace yardage {
namespace {

constexpr std::int64_t kBatchEntries = 4096;
constexpr std::size_t kMaxUnpackedBytes = std::size_t{1} << 30;
// A damaged file may state any number of rows, so room is made ahead for no more than this.
constexpr std::size_t kMostRowsAhead = 1 << 23;
constexpr std::size_t kMaxListEntries = 1'000'000'000;

// Lower case with no underscores.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(trimmed(name));
  std::erase(plain, '_');
  return plain;
}

std::string top_name(const parquet::ColumnDescriptor& column) { return column.path()->ToDotVector().front(); }

std::int64_t units_per_ms(const parquet::ColumnDescriptor& column) {
  const auto* timestamp = dynamic_cast<const parquet::TimestampLogicalType*>(column.logical_type().get());
  if (timestamp == nullptr || timestamp->time_unit() == parquet::LogicalType::TimeUnit::MILLIS) return 1;
  return timestamp->time_unit() == parquet::LogicalType::TimeUnit::MICROS ? 1000 : 1'000'000;
}

// Nothing for a NaN, which is how pandas stores a missing number.
template <typename T, typename Stored>
std::optional<T> convert(Stored value, ParquetPart::Names* /*names*/) {
  if constexpr (std::is_floating_point_v<Stored>) {
    if (std::isnan(value)) return std::nullopt;
    if constexpr (std::is_integral_v<T>) return std::llround(std::clamp<double>(value, -0x1p62, 0x1p62));
  }
  return static_cast<T>(value);
}

template <typename T>
std::optional<T> convert(parquet::ByteArray text, ParquetPart::Names* names) {
  const auto name = names->emplace(std::string_view(text)).first;
  return static_cast<T>(name - names->begin());
}

// Some entries of a column. Only those that are defined down to the leaf have a value.
template <typename Stored>
struct Batch {
  std::span<const std::int16_t> definitions;
  std::span<const std::int16_t> repetitions;  // Zero begins a row.
  std::span<const Stored> values;
  std::int16_t present = 0;

  // Calls visit(begins_row, value) for each entry.
  template <typename T>
  void for_each(ParquetPart::Names* names, const auto& visit) const {
    auto next = values.begin();
    for (std::size_t at = 0; at < definitions.size(); ++at)
      visit(repetitions[at] == 0, definitions[at] == present ? convert<T>(*next++, names) : std::nullopt);
  }
};

template <typename Type>
void decode(parquet::ColumnReader& chunk, const auto& visit) {
  using Stored = Type::c_type;
  auto& reader = static_cast<parquet::TypedColumnReader<Type>&>(chunk);
  // The library leaves levels untouched where the schema has none, so they stay at zero.
  std::vector<std::int16_t> definitions(kBatchEntries);
  std::vector<std::int16_t> repetitions(kBatchEntries);
  std::vector<Stored> stored(kBatchEntries);
  while (reader.HasNext()) {
    std::int64_t values = 0;
    const auto entries =
        reader.ReadBatch(kBatchEntries, definitions.data(), repetitions.data(), stored.data(), &values);
    visit(Batch<Stored>{std::span(definitions).first(entries), std::span(repetitions).first(entries),
                        std::span(stored).first(values), chunk.descr()->max_definition_level()});
  }
}

// Whether a cast of each value is all that the batch needs.
template <typename T, typename Stored>
bool is_plain(const Batch<Stored>& batch) {
  if (batch.values.size() != batch.definitions.size()) return false;
  if constexpr (std::is_floating_point_v<Stored>)
    return std::is_floating_point_v<T> &&
           std::ranges::none_of(batch.values, [](Stored value) { return std::isnan(value); });
  return true;
}

template <typename T>
void make_room(std::vector<T>& values, std::size_t rows) {
  const std::size_t wanted = values.size() + std::min(rows, kMostRowsAhead);
  if (wanted > values.capacity()) values.reserve(std::max(wanted, 2 * values.capacity()));
}

}  // namespace

ParquetPart::ParquetPart(const std::filesystem::path& path) : name_(path.string()) {
  try {
    if (InputFile(path).compressed()) {
      const auto bytes = arrow::Buffer::FromString(read_file(path, kMaxUnpackedBytes));
      reader_ = parquet::ParquetFileReader::Open(std::make_shared<arrow::io::BufferReader>(bytes));
    } else {
      reader_ = parquet::ParquetFileReader::OpenFile(name_);
    }
  } catch (const parquet::ParquetException& error) {
    refuse_as_damaged(error.what());
  }
}

ParquetPart::~ParquetPart() = default;

std::size_t ParquetPart::rows() const { return static_cast<std::size_t>(reader_->metadata()->num_rows()); }

std::optional<int> ParquetPart::find(std::initializer_list<std::string_view> names) const {
  const parquet::SchemaDescriptor& schema = *reader_->metadata()->schema();
  for (const std::string_view name : names) {
    for (int column = 0; column < schema.num_columns(); ++column) {
      if (plain_name(top_name(*schema.Column(column))) == plain_name(name)) return column;
    }
  }
  return std::nullopt;
}

void ParquetPart::for_each_batch(int column, bool list, Names* names, const auto& visit) const {
  const parquet::ColumnDescriptor& schema = *reader_->metadata()->schema()->Column(column);
  const auto refuse = [&](std::string_view found) {
    throw InputError(name_, std::format("the column \"{}\" holds {}", printable(top_name(schema)), found),
                     list ? "Store it as a list of integers" : "Store it as integers or doubles");
  };
  if (schema.max_repetition_level() != (list ? 1 : 0)) refuse(list ? "no simple lists" : "lists");
  if (schema.logical_type()->is_decimal()) refuse("decimals");
  const std::size_t rows_stated = rows();
  std::size_t rows_seen = 0;
  const auto count_and_visit = [&](const auto& batch) {
    if (rows_seen == 0 && !batch.repetitions.empty() && batch.repetitions.front() != 0)
      refuse_as_damaged("a column begins inside a row");
    rows_seen += list ? std::ranges::count(batch.repetitions, 0) : batch.repetitions.size();
    if (rows_seen > rows_stated) refuse_as_damaged("a column has too many rows");
    visit(batch);
  };
  try {
    for (int group = 0; group < reader_->metadata()->num_row_groups(); ++group) {
      const std::shared_ptr<parquet::ColumnReader> chunk = reader_->RowGroup(group)->Column(column);
      switch (schema.physical_type()) {
        case parquet::Type::INT32:
          decode<parquet::Int32Type>(*chunk, count_and_visit);
          break;
        case parquet::Type::INT64:
          decode<parquet::Int64Type>(*chunk, count_and_visit);
          break;
        case parquet::Type::FLOAT:
          decode<parquet::FloatType>(*chunk, count_and_visit);
          break;
        case parquet::Type::DOUBLE:
          decode<parquet::DoubleType>(*chunk, count_and_visit);
          break;
        case parquet::Type::BYTE_ARRAY:
          if (names == nullptr) refuse("text");
          decode<parquet::ByteArrayType>(*chunk, count_and_visit);
          break;
        default:
          refuse(parquet::TypeToString(schema.physical_type()));
      }
    }
  } catch (const parquet::ParquetException& error) {
    refuse_as_damaged(error.what());
  }
  if (rows_seen != rows_stated) refuse_as_damaged("a column has too few rows");
}

template <typename T>
std::optional<std::size_t> ParquetPart::append_numbers(int column, std::vector<T>& values, Names* names) const {
  const auto divisor = static_cast<T>(units_per_ms(*reader_->metadata()->schema()->Column(column)));
  const std::size_t first = values.size();
  std::optional<std::size_t> first_null;
  make_room(values, rows());
  for_each_batch(column, false, names, [&]<typename Stored>(const Batch<Stored>& batch) {
    if constexpr (std::is_arithmetic_v<Stored>) {
      if (divisor == 1 && is_plain<T>(batch))
        return void(values.insert(values.end(), batch.values.begin(), batch.values.end()));
    }
    batch.template for_each<T>(names, [&](bool, std::optional<T> value) {
      if (!value && !first_null) first_null = values.size() - first;
      values.push_back(value ? *value / divisor : static_cast<T>(kUnknown));
    });
  });
  return first_null;
}

std::optional<std::size_t> ParquetPart::append(int column, std::vector<std::int64_t>& values, Names* names) const {
  return append_numbers(column, values, names);
}

std::optional<std::size_t> ParquetPart::append(int column, std::vector<double>& values) const {
  return append_numbers(column, values, nullptr);
}

void ParquetPart::append_lists(int column, std::vector<std::int64_t>& values, std::vector<std::uint32_t>& ends,
                               Names* names) const {
  make_room(ends, rows());
  make_room(values, rows());
  for_each_batch(column, true, names, [&](const auto& batch) {
    batch.template for_each<std::int64_t>(names, [&](bool begins_row, std::optional<std::int64_t> value) {
      if (begins_row) ends.emplace_back();
      if (value) values.push_back(*value);
      ends.back() = static_cast<std::uint32_t>(values.size());
    });
    if (values.size() > kMaxListEntries) {
      throw InputError(name_, std::format("the trace passes the limit of {} edges", with_commas(kMaxListEntries)),
                       "Use a part of it");
    }
  });
}

void ParquetPart::refuse_as_damaged(std::string_view detail) const {
  detail = trimmed(detail.substr(0, detail.find(". ")));
  throw InputError(name_, std::format("the Parquet file is truncated or damaged ({})", printable(detail)),
                   "Copy it again");
}

}  // namespace yardage
