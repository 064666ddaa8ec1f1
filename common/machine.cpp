#include <ritzkit/common/machine.hpp>

#include <sched.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <optional>
#include <thread>
#include <utility>

namespace ritzkit {
namespace {

/// Linux may start a thread on its parent's core and leave the two there for milliseconds, which
/// is all that a small study takes. So the parent yields, and the new thread steps aside. It is
/// then free to go anywhere.
void leave_core(int taken) {
  cpu_set_t all;
  if (sched_getcpu() != taken || sched_getaffinity(0, sizeof all, &all) != 0) return;
  cpu_set_t others = all;
  CPU_CLR(taken, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof all, &all);
}

/// Has each of TBB's workers do that, once.
class Spreader : public tbb::task_scheduler_observer {
 public:
  void on_scheduler_entry(bool is_worker) override {
    thread_local bool is_new = true;
    if (is_worker && std::exchange(is_new, false)) leave_core(parent_core_);
  }

 private:
  int parent_core_ = sched_getcpu();
};

std::optional<tbb::global_control> thread_limit;

/// The first call takes TBB a millisecond or two. A thread repeats `meanwhile` during that time,
/// until it returns false.
void start_workers(const std::function<bool()>& meanwhile = nullptr) {
  static std::atomic_flag started;
  if (started.test() || started.test_and_set()) return;
  std::jthread stand_in;
  if (meanwhile && !thread_limit) {
    stand_in = std::jthread([&, core = sched_getcpu()](const std::stop_token& stop) {
      leave_core(core);
      while (!stop.stop_requested() && meanwhile()) {
      }
    });
    sched_yield();
  }
  static auto* const spreader = new Spreader;  // Never destroyed: the workers outlive `main`.
  spreader->observe();
  stand_in.request_stop();
  tbb::parallel_invoke([] {}, sched_yield);
}

}  // namespace

void for_chunks(std::ptrdiff_t count, std::ptrdiff_t chunk,
                const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& work) {
  if (count <= 0) return;
  if (count <= chunk) return work(0, count);
  start_workers();
  tbb::parallel_for(std::ptrdiff_t{0}, count, chunk,
                    [&](std::ptrdiff_t begin) { work(begin, std::min(begin + chunk, count)); });
}

void both(bool worth, const std::function<void()>& first, const std::function<void()>& second) {
  if (worth) {
    start_workers();
    return tbb::parallel_invoke(second, first);
  }
  first();
  second();
}

void in_order(std::size_t count, const std::function<void(std::size_t)>& work,
              const std::function<void(std::size_t)>& then) {
  using tbb::filter_mode, tbb::make_filter;
  std::vector<std::exception_ptr> failures(count);
  const auto attempt = [&](std::size_t i) {
    try {
      work(i);
    } catch (...) {
      failures[i] = std::current_exception();
    }
  };
  std::size_t done_early = 0, next = 0;
  start_workers([&] {
    if (done_early < count) attempt(done_early++);
    return done_early < count;
  });
  const auto hand_out = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  const auto try_work = [&](std::size_t i) {
    // While it waits, it begins no other.
    if (i >= done_early) tbb::this_task_arena::isolate([&] { attempt(i); });
    return i;
  };
  const auto finish = [&](std::size_t i) {
    if (failures[i]) std::rethrow_exception(failures[i]);
    then(i);
  };
  tbb::parallel_pipeline(
      2 * thread_count(),
      make_filter<void, std::size_t>(filter_mode::serial_in_order, hand_out) &
          make_filter<std::size_t, std::size_t>(filter_mode::parallel, try_work) &
          make_filter<std::size_t, void>(filter_mode::serial_in_order, finish));
}

void limit_threads(int count) {
  thread_limit.emplace(tbb::global_control::max_allowed_parallelism, count);
}

int thread_count() {
  return static_cast<int>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

double available_memory() {
  static const double bytes = [] {
    double least = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
      least = std::min(least, static_cast<double>(limit.rlim_cur));
    }
    if (double container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
      least = std::min(least, container);
    }
    return least;
  }();
  return bytes;
}

Rank process_rank() {
  // Open MPI's names, then those of MPICH and its relatives.
  for (const auto& [rank, size] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   std::pair{"PMI_RANK", "PMI_SIZE"}}) {
    const char* index = std::getenv(rank);
    const char* count = std::getenv(size);
    if (index && count) return {std::atoi(index), std::atoi(count)};
  }
  return {};
}

}  // namespace ritzkit
