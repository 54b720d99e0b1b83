#pragma once

#include <cstdint>
#include <vector>

#include "model/run.h"

namespace yardage {

// Keeps the accounts of a run by queue, and streams out its container and timeline rows.
class Ledger {
 public:
  // Rows go nowhere if `sink` is null.
  Ledger(RunResult& result, RowSink* sink, TimeMs step_ms, TimeMs heartbeat_ms);

  // Comes before the changes of each new time.
  void advance(TimeMs now_ms) {
    if (now_ms > next_sample_ms_) sample(now_ms);
  }
  void add_pending(QueueId leaf, const Resources& size, std::int64_t count) { changing(leaf).pending += size * count; }
  void start(QueueId leaf, const Resources& size) {
    Account& account = changing(leaf);
    account.pending -= size;
    account.used += size;
  }
  void end(QueueId leaf, const Resources& size, const ContainerRow& row);
  void close();

 private:
  struct Account {
    Resources used;
    Resources pending;
    bool changed = false;
  };

  Account& changing(QueueId leaf) {
    Account& account = accounts_[leaf];
    if (!account.changed) changed_.push_back(leaf);
    account.changed = true;
    return account;
  }
  void sample(TimeMs now_ms);
  void flush();

  RunResult& result_;
  RowSink* sink_;
  TimeMs step_ms_;
  TimeMs heartbeat_ms_;
  TimeMs next_sample_ms_;
  std::vector<Account> accounts_;  // By queue. Only leaves have anything.
  std::vector<QueueId> changed_;
  std::vector<TimelineRow> sampled_;  // The last row of each queue.
  std::vector<TimelineRow> timeline_;
  std::vector<ContainerRow> containers_;
};

}  // namespace yardage
