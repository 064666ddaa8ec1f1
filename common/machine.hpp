#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace ritzkit {

/// Calls `work(begin, end)` on consecutive chunks of [0, count), on all threads. The chunks depend
/// on `count` and `chunk` alone, so a sum kept per chunk does not depend on the number of threads.
/// A single chunk runs on the calling thread and starts no others.
void for_chunks(std::ptrdiff_t count, std::ptrdiff_t chunk,
                const std::function<void(std::ptrdiff_t begin, std::ptrdiff_t end)>& work);

/// Σ work(begin, end) over those chunks, added in order. `T` needs `+=`; `count` is positive.
template <class T, class Work>
[[nodiscard]] T sum_chunks(std::ptrdiff_t count, std::ptrdiff_t chunk, const Work& work) {
  std::vector<T> parts(static_cast<std::size_t>((count + chunk - 1) / chunk));
  for_chunks(count, chunk, [&](std::ptrdiff_t begin, std::ptrdiff_t end) {
    parts[static_cast<std::size_t>(begin / chunk)] = work(begin, end);
  });
  for (std::size_t i = 1; i < parts.size(); ++i) parts[0] += parts[i];
  return parts.empty() ? T{} : std::move(parts[0]);
}

/// Runs both, at once if they are `worth` starting a thread for.
void both(bool worth, const std::function<void()>& first, const std::function<void()>& second);

/// Calls `work(i)` for each i in [0, count) on all threads, a few at a time, and `then(i)` for one
/// after the other as their work ends. An exception arrives in its turn too.
void in_order(std::size_t count, const std::function<void(std::size_t)>& work,
              const std::function<void(std::size_t)>& then);

/// Caps the threads of the whole process, deal.II's included.
void limit_threads(int count);
[[nodiscard]] int thread_count();

/// The bytes that this process may use: the least of the machine's memory and its limits.
[[nodiscard]] double available_memory();

/// This process in the team that shares its study (see launcher.hpp); 0 of 1 if it works alone.
struct Rank {
  int index = 0;
  int count = 1;
};
[[nodiscard]] Rank process_rank();

}  // namespace ritzkit
