#include "trace/wtf/parquet_table.h"

#include <arrow/io/file.h>
#include <parquet/column_writer.h>
#include <parquet/exception.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <format>

#include "base/error.h"

namespace yardage {
namespace {

using Kind = ParquetTable::Kind;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::PrimitiveNode;

constexpr std::size_t kGroupEntries = 1 << 20;

// Definition levels.
constexpr std::int16_t kValue = 1;
constexpr std::int16_t kEmptyList = 1;
constexpr std::int16_t kElement = 3;

parquet::schema::NodePtr schema_of(const std::string& name, Kind kind) {
  const auto leaf = [&](parquet::Type::type type) { return PrimitiveNode::Make(name, Repetition::OPTIONAL, type); };
  if (kind == Kind::kInt32) return leaf(parquet::Type::INT32);
  if (kind == Kind::kInt64) return leaf(parquet::Type::INT64);
  if (kind == Kind::kDouble) return leaf(parquet::Type::DOUBLE);
  if (kind == Kind::kText) {
    return PrimitiveNode::Make(name, Repetition::OPTIONAL, parquet::LogicalType::String(), parquet::Type::BYTE_ARRAY);
  }
  const auto list = GroupNode::Make("list", Repetition::REPEATED, {schema_of("item", Kind::kInt64)});
  return GroupNode::Make(name, Repetition::OPTIONAL, {list}, parquet::LogicalType::List());
}

template <typename Type>
void write_chunk(parquet::ColumnWriter& writer, const auto& column, const auto& cells) {
  std::vector<typename Type::c_type> values;
  values.reserve(cells.size());
  for (const auto& cell : cells) values.push_back(static_cast<Type::c_type>(cell));
  static_cast<parquet::TypedColumnWriter<Type>&>(writer).WriteBatch(
      std::ssize(column.definitions), column.definitions.data(), column.repetitions.data(), values.data());
}

}  // namespace

void ParquetTable::guarded(const auto& action) const {
  try {
    action();
  } catch (const parquet::ParquetException& error) {
    throw InputError(name_, std::format("writing failed ({})", error.what()), "Check the disk's space and permissions");
  }
}

ParquetTable::ParquetTable(const std::filesystem::path& path, const std::vector<Field>& fields) : name_(path.string()) {
  parquet::schema::NodeVector nodes;
  for (const Field& field : fields) {
    nodes.push_back(schema_of(field.name, field.kind));
    columns_.push_back({.kind = field.kind});
  }
  const auto schema = std::static_pointer_cast<GroupNode>(GroupNode::Make("schema", Repetition::REQUIRED, nodes));
  guarded([&] {
    PARQUET_ASSIGN_OR_THROW(const auto file, arrow::io::FileOutputStream::Open(name_));
    writer_ = parquet::ParquetFileWriter::Open(
        file, schema, parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build());
  });
}

ParquetTable::~ParquetTable() = default;

void ParquetTable::Column::add(std::int64_t number) {
  numbers.push_back(number);
  definitions.push_back(kValue);
}

void ParquetTable::Column::add(std::string_view text) {
  texts.push_back(text);
  definitions.push_back(kValue);
}

void ParquetTable::Column::add(std::span<const std::int64_t> list) {
  numbers.insert(numbers.end(), list.begin(), list.end());
  definitions.push_back(list.empty() ? kEmptyList : kElement);
  repetitions.push_back(0);
  if (list.empty()) return;
  definitions.insert(definitions.end(), list.size() - 1, kElement);
  repetitions.insert(repetitions.end(), list.size() - 1, 1);
}

void ParquetTable::end_row() {
  const auto full = [](const Column& column) { return column.definitions.size() >= kGroupEntries; };
  if (std::ranges::any_of(columns_, full)) guarded([&] { write_row_group(); });
}

void ParquetTable::write_row_group() {
  parquet::RowGroupWriter& group = *writer_->AppendRowGroup();
  for (Column& column : columns_) {
    parquet::ColumnWriter& writer = *group.NextColumn();
    if (column.kind == Kind::kText) {
      write_chunk<parquet::ByteArrayType>(writer, column, column.texts);
    } else if (column.kind == Kind::kDouble) {
      write_chunk<parquet::DoubleType>(writer, column, column.numbers);
    } else if (column.kind == Kind::kInt32) {
      write_chunk<parquet::Int32Type>(writer, column, column.numbers);
    } else {
      write_chunk<parquet::Int64Type>(writer, column, column.numbers);
    }
    column = {.kind = column.kind};
  }
}

void ParquetTable::close() {
  guarded([&] {
    if (!columns_.front().definitions.empty()) write_row_group();
    writer_->Close();
  });
}

}  // namespace yardage
