#include <ritzkit/deterministic/fem/module/space/team.hpp>

#include <sched.h>

#include <algorithm>
#include <vector>

namespace ritzkit::dirichlet::fem {
namespace {

Rank rank_in(MPI_Comm processes) {
  Rank rank;
  MPI_Comm_rank(processes, &rank.index);
  MPI_Comm_size(processes, &rank.count);
  return rank;
}

/// The value of each of the processes.
template <class T>
std::vector<T> of_each(MPI_Comm processes, const T& value) {
  std::vector<T> all(rank_in(processes).count);
  MPI_Allgather(&value, sizeof value, MPI_BYTE, all.data(), sizeof value, MPI_BYTE, processes);
  return all;
}

/// The cores that this process may use, divided among all those that may use them too.
int share_of_cores() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  const auto sharers = std::ranges::count_if(of_each(machine, own), [&](cpu_set_t other) {
    CPU_AND(&other, &other, &own);
    return CPU_COUNT(&other) > 0;
  });
  MPI_Comm_free(&machine);
  return std::max(1, CPU_COUNT(&own) / std::max(1, static_cast<int>(sharers)));
}

}  // namespace

Rank form_team(std::string_view job) {
  start_mpi();
  limit_threads(share_of_cores());
  const std::size_t digest = std::hash<std::string_view>()(job);
  const std::vector<std::size_t> digests = of_each(MPI_COMM_WORLD, digest);
  const auto leader = std::ranges::find(digests, digest) - digests.begin();
  MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(leader), 0, &team);
  return rank_in(team);
}

}  // namespace ritzkit::dirichlet::fem
