#include <ritzkit/common/core/control_groups.hpp>
#include <ritzkit/common/machine.hpp>

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <optional>

namespace ritzkit {
namespace {

std::optional<tbb::global_control> thread_limit;

/// By default an exception in one task cancels the loops inside its siblings, and those return as
/// if they had finished. In a context of its own, a loop either finishes or throws.
struct OwnContext {
  tbb::task_group_context context{tbb::task_group_context::isolated};
};

}  // namespace

void for_chunks(std::ptrdiff_t count, std::ptrdiff_t chunk,
                const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& work) {
  if (count <= 0) return;
  if (count <= chunk) return work(0, count);
  OwnContext own;
  tbb::parallel_for(
      std::ptrdiff_t{0}, count, chunk,
      [&](std::ptrdiff_t begin) { work(begin, std::min(begin + chunk, count)); }, own.context);
}

void both(bool worth, const std::function<void()>& first, const std::function<void()>& second) {
  if (worth) {
    OwnContext own;
    return tbb::parallel_invoke(second, first, own.context);
  }
  first();
  second();
}

void in_order(std::size_t count, const std::function<void(std::size_t)>& work,
              const std::function<void(std::size_t)>& then) {
  using tbb::filter_mode, tbb::make_filter;
  std::vector<std::exception_ptr> failures(count);
  std::size_t next = 0;
  const auto hand_out = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next++;
  };
  const auto try_work = [&](std::size_t i) {
    try {
      tbb::this_task_arena::isolate([&] { work(i); });  // While it waits, it begins no other.
    } catch (...) {
      failures[i] = std::current_exception();
    }
    return i;
  };
  const auto finish = [&](std::size_t i) {
    if (failures[i]) std::rethrow_exception(failures[i]);
    then(i);
  };
  OwnContext own;
  tbb::parallel_pipeline(
      2 * thread_count(),
      make_filter<void, std::size_t>(filter_mode::serial_in_order, hand_out) &
          make_filter<std::size_t, std::size_t>(filter_mode::parallel, try_work) &
          make_filter<std::size_t, void>(filter_mode::serial_in_order, finish),
      own.context);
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
    return std::min(least, control_group_memory());
  }();
  return bytes;
}

}  // namespace ritzkit
