#include <ritzkit/common/study/watcher.hpp>

#include <fmt/format.h>
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace ritzkit {
namespace {

constexpr int signals[] = {SIGINT, SIGTERM, SIGHUP};

sem_t wake;  // Posting to it is among the few things that a signal handler may do.
std::atomic<int> caught = 0;

void on_signal(int number) {
  caught = number;
  sem_post(&wake);
}

void handle_signals(void (*handler)(int)) {
  for (const int number : signals) {
    // Under nohup a hang-up is to be ignored.
    if (std::signal(number, handler) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
}

bool woken_within_half_a_second() {
  timespec until{};
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_sec += until.tv_nsec / 500'000'000;
  until.tv_nsec = (until.tv_nsec + 500'000'000) % 1'000'000'000;
  return sem_clockwait(&wake, CLOCK_MONOTONIC, &until) == 0;
}

}  // namespace

Watcher::Watcher(std::function<std::string()> progress, std::function<void()> interrupted) {
  sem_init(&wake, 0, 0);
  handle_signals(on_signal);
  thread_ = std::thread([progress = std::move(progress), interrupted = std::move(interrupted)] {
    int ticks = 0;
    while (!woken_within_half_a_second()) {
      if (progress) fmt::print(stderr, "\r\x1b[K{} s  {}", ++ticks / 2, progress());
    }
    if (ticks > 0) fmt::print(stderr, "\r\x1b[K");
    if (!caught) return;
    interrupted();
    handle_signals(SIG_DFL);
    std::raise(caught);
  });
}

Watcher::~Watcher() {
  sem_post(&wake);
  thread_.join();
  handle_signals(SIG_DFL);
}

}  // namespace ritzkit
