#pragma once

#include <stop_token>
#include <thread>

namespace yardage {

// Turns SIGINT and SIGTERM into a request to stop, so that unfinished output is cleared away. If that takes more than
// a second, another signal ends the program at once. There can be only one of these.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  std::stop_token token() const { return source_.get_token(); }
  // Dies of the signal that came, which is how a shell knows to stop a loop or a script too.
  [[noreturn]] static void die();

 private:
  std::stop_source source_;
  std::jthread watcher_;
};

}  // namespace yardage
