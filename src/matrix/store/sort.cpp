#include "matrix/store/sort.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <queue>

#include "matrix/store/store.h"

namespace yardage::matrix {
namespace {

constexpr std::int32_t kChunkRows = 2048;  // Of a run, in the store and in hand while merging.

// Numbers that rise as the values do.
std::uint64_t rank_bits(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return std::isnan(value) ? UINT64_MAX : bits >> 63 == 0 ? bits | std::uint64_t{1} << 63 : ~bits;
}

double value_of(std::uint64_t rank) {
  return std::bit_cast<double>(rank >> 63 == 0 ? ~rank : rank ^ std::uint64_t{1} << 63);
}

// Stable, and several times as fast as comparing.
void radix_sort(std::vector<Weighted>& records) {
  constexpr int kBits = 11;
  constexpr int kDigits = 6;
  const auto digit = [](const Weighted& record, int place) {
    return std::bit_cast<std::uint64_t>(record.value) >> (place * kBits) & ((1 << kBits) - 1);
  };
  std::vector<std::array<std::size_t, 1 << kBits>> counts(kDigits);
  for (Weighted& record : records) {
    record.value = std::bit_cast<double>(rank_bits(record.value));
    for (int place = 0; place < kDigits; ++place) ++counts[place][digit(record, place)];
  }
  std::vector<Weighted> other(records.size());
  for (int place = 0; place < kDigits; ++place) {
    auto& next = counts[place];
    if (next[digit(records[0], place)] == records.size()) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const Weighted& record : records) other[next[digit(record, place)]++] = record;
    records.swap(other);
  }
  for (Weighted& record : records) record.value = value_of(std::bit_cast<std::uint64_t>(record.value));
}

// A sorted run, as a stretch of chunks in a store that all runs share.
struct Run {
  std::int64_t next_chunk = 0;
  std::int64_t unread = 0;
  std::vector<Weighted> chunk;
  std::size_t place = 0;

  void write(Store& store, std::span<const Weighted> records) const {
    for (std::int64_t first = 0; first < unread; first += kChunkRows) {
      const auto rows = static_cast<std::int32_t>(std::min<std::int64_t>(kChunkRows, unread - first));
      const Values values(2 * rows);
      for (std::int64_t row = 0; row < rows; ++row) {
        values[2 * row] = records[first + row].value;
        values[2 * row + 1] = records[first + row].weight;
      }
      store.put({next_chunk + first / kChunkRows, 0}, Partial::of({rows, 2, values}));
    }
  }

  // False at its end.
  bool advance(const Store& store) {
    if (++place < chunk.size()) return true;
    if (unread == 0) return false;
    for_each_weighted(store, next_chunk, next_chunk + 1, [&](std::span<const Weighted> read) {
      chunk.assign(read.begin(), read.begin() + std::min(unread, std::ssize(read)));
    });
    ++next_chunk;
    unread -= std::ssize(chunk);
    place = 0;
    return true;
  }
};

}  // namespace

void for_each_weighted(const Source& source, std::int64_t first_block_row, std::int64_t end_block_row,
                       const std::function<void(std::span<const Weighted>)>& visit) {
  const Grid grid = source.grid();
  std::vector<Weighted> records;
  for (std::int64_t block_row = first_block_row; block_row < end_block_row; ++block_row) {
    records.assign(grid.height({block_row, 0}), {});
    for (Key key{block_row, 0}; key.col < grid.cols(); ++key.col) {
      source.get(key).dense().for_each_stored([&](std::int32_t row, std::int32_t col, double value) {
        (key.col + col == 0 ? records[row].value : records[row].weight) = value;
      });
    }
    visit(records);
  }
}

void for_each_sorted(const Source& source, Workers& workers,
                     const std::function<void(std::span<const Weighted>)>& visit) {
  const Grid grid = source.grid();
  const std::int64_t most_blocks = workers.bytes_per_thread() / (2 * std::int64_t{sizeof(Weighted)} * grid.side);
  const std::int64_t blocks_each = std::clamp<std::int64_t>(most_blocks, 1, (grid.rows() - 1) / workers.threads() + 1);
  std::vector<Run> runs((grid.rows() - 1) / blocks_each + 1);
  const std::int64_t chunks_each = blocks_each * grid.side / kChunkRows + 1;
  Store store(workers.budget(), {{std::ssize(runs) * chunks_each * kChunkRows, 2}, kChunkRows});
  workers.run(StageRole::kSort, std::ssize(runs), [&](Task& task) {
    std::vector<Weighted> records;
    records.reserve(std::min(blocks_each * grid.side, grid.shape.rows));
    for_each_weighted(source, task.number * blocks_each, std::min((task.number + 1) * blocks_each, grid.rows()),
                      [&](std::span<const Weighted> read) { records.insert(records.end(), read.begin(), read.end()); });
    task.holds(2 * std::ssize(records) * std::int64_t{sizeof(Weighted)});
    radix_sort(records);
    runs[task.number] = {task.number * chunks_each, std::ssize(records)};
    runs[task.number].write(store, records);
  });
  workers.run(StageRole::kSort, 1, [&](Task& task) {
    using Head = std::pair<std::uint64_t, std::size_t>;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    const auto advance = [&](std::size_t run) {
      if (runs[run].advance(store)) heads.emplace(rank_bits(runs[run].chunk[runs[run].place].value), run);
    };
    for (std::size_t run = 0; run < runs.size(); ++run) advance(run);
    task.holds(std::ssize(runs) * kChunkRows * std::int64_t{sizeof(Weighted)});
    std::vector<Weighted> merged;
    while (!heads.empty()) {
      const std::size_t run = heads.top().second;
      heads.pop();
      merged.push_back(runs[run].chunk[runs[run].place]);
      advance(run);
      if (merged.size() < kChunkRows && !heads.empty()) continue;
      task.poll();
      visit(merged);
      merged.clear();
    }
  });
}

}  // namespace yardage::matrix
