#include "matrix/run/pass_task.h"

#include <utility>

namespace yardage::matrix {

class PassTask::Call final : public BlockCall {
 public:
  Call(PassTask& task, MatrixId id, Key own) : task_(task), id_(id), node_(task.graph_[id]) {
    key = own;
    zeros = task.plan_.matrices[id].zeros;
    if (node_.flow == Flow::kAligned) own_ = task.accumulator(id, key);
  }

  void run() {
    node_.kernel(*this);
    if (own_) task_.deliver(id_, key, std::move(*own_).finish());
  }

  // A scanned block is read when a kernel first asks for it, so one that none needs is never read.
  Block operand(std::size_t place, Key at) override {
    const auto [matrix, scanned] = node_.operands[place];
    if (!scanned) return task_.ports_.broadcast(matrix, at);
    if (!task_.slots_[matrix]) task_.hold(matrix, task_.ports_.scan(matrix, key));
    return *task_.slots_[matrix];
  }

  void emit(Key at, const Product& product) override { take(at, product); }

  void emit(Key at, Partial partial) override {
    // Pieces that only lie side by side gain nothing from a combiner.
    if (node_.flow == Flow::kPartial && node_.folding.fold == Fold::kPlace)
      return task_.ports_.store(id_, at, std::move(partial));
    take(at, std::move(partial));
  }

 private:
  template <typename Piece>
  void take(Key at, Piece&& piece) {
    if (own_) {
      check(at == key, "an aligned kernel keeps its key");
      own_->add(std::forward<Piece>(piece));
    } else if (node_.flow == Flow::kPartial) {
      task_.combine(id_, at, std::forward<Piece>(piece));
    } else {
      Accumulator whole = task_.accumulator(id_, at);
      whole.add(std::forward<Piece>(piece));
      task_.deliver(id_, at, std::move(whole).finish());
      task_.run(task_.plan_.matrices[id_].followers, at);
    }
  }

  PassTask& task_;
  MatrixId id_;
  const Node& node_;
  std::optional<Accumulator> own_;
};

void PassTask::run(const std::vector<MatrixId>& steps, Key key) {
  for (const MatrixId id : steps) {
    Call(*this, id, key).run();
    for (const MatrixId done : plan_.matrices[id].releases) hold(done, std::nullopt);
  }
}

Accumulator PassTask::accumulator(MatrixId id, Key key) const {
  const Grid grid = graph_.grid(id);
  return {graph_[id].folding, grid.height(key), grid.width(key)};
}

template <typename Piece>
void PassTask::combine(MatrixId id, Key key, Piece&& piece) {
  // With no shape yet, no block can be laid out.
  if constexpr (std::is_same_v<Piece, Partial>) {
    if (!graph_[id].shape) return ports_.store(id, key, std::forward<Piece>(piece));
  }
  const auto [entry, added] = combiner_.try_emplace({id, key}, accumulator(id, key));
  if (!added) combined_bytes_ -= entry->second.bytes();
  entry->second.add(std::forward<Piece>(piece));
  combined_bytes_ += entry->second.bytes();
  peak_bytes_ = std::max(peak_bytes_, slot_bytes_ + combined_bytes_);
  if (combined_bytes_ > most_combined_bytes_) flush();
}

void PassTask::flush() {
  while (!combiner_.empty()) {
    auto entry = combiner_.extract(combiner_.begin());
    ports_.store(entry.key().first, entry.key().second, std::move(entry.mapped()).take());
  }
  combined_bytes_ = 0;
}

void PassTask::deliver(MatrixId id, Key key, Block block) {
  const Placement& placement = plan_.matrices[id];
  if (placement.zeros == Zeros::kAlike && block.fill() == 0) block = block.with_fill(0);
  peak_bytes_ = std::max(peak_bytes_, slot_bytes_ + combined_bytes_ + block.bytes());
  if (placement.is_stored()) ports_.store(id, key, Partial::of(block));
  if (placement.has_users_in_pass) hold(id, std::move(block));
}

void PassTask::hold(MatrixId id, std::optional<Block> block) {
  slot_bytes_ += (block ? block->bytes() : 0) - (slots_[id] ? slots_[id]->bytes() : 0);
  slots_[id] = std::move(block);
  peak_bytes_ = std::max(peak_bytes_, slot_bytes_ + combined_bytes_);
}

}  // namespace yardage::matrix
