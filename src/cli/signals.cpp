#include "cli/signals.h"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>

namespace yardage {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM};

// A handler may do little more than post a semaphore, so a thread makes the request for it.
sem_t woken;
std::atomic<int> received = 0;

void on_signal(int signal) {
  received = signal;
  sem_post(&woken);
}

// A signal that the parent ignores, as a shell does for a background job, stays ignored.
void set_handlers(void (*handler)(int)) {
  for (const int signal : kSignals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

StopSignals::StopSignals() {
  sem_init(&woken, 0, 0);
  set_handlers(on_signal);
  watcher_ = std::jthread([this](const std::stop_token& ending) {
    while (received == 0 && !ending.stop_requested()) sem_wait(&woken);
    source_.request_stop();
    // `timeout` and some terminals send a signal twice in quick succession.
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, ending, std::chrono::seconds(1), [] { return false; });
    set_handlers(SIG_DFL);
  });
}

StopSignals::~StopSignals() {
  watcher_.request_stop();
  sem_post(&woken);
}

void StopSignals::die() {
  std::signal(received, SIG_DFL);
  std::raise(received);
  std::_Exit(128 + received);  // The first process of a container outlives its own signal.
}

}  // namespace yardage
