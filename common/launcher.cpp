#include <ritzkit/common/launcher.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

namespace ritzkit {
namespace {

Rank rank_in_team;

/// The variables in which a launcher gives a process its rank, and the number of ranks.
struct Launcher {
  const char *rank, *count;
};
constexpr Launcher launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},  // Open MPI
                                  {"PMI_RANK", "PMI_SIZE"},                // MPICH, srun --mpi=pmi2
                                  {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"}};  // srun --mpi=pmix

bool parent_has(const std::string& setting) {
  std::ifstream environment(fmt::format("/proc/{}/environ", getppid()));
  for (std::string entry; std::getline(environment, entry, '\0');) {
    if (entry == setting) return true;
  }
  return false;
}

}  // namespace

bool launched_with_others() {
  for (const Launcher& launcher : launchers) {
    const char *rank = std::getenv(launcher.rank), *count = std::getenv(launcher.count);
    if (!rank) continue;
    const bool alone = count && std::string_view(count) == "1";
    return !alone && !parent_has(fmt::format("{}={}", launcher.rank, rank));
  }
  return false;
}

void set_process_rank(Rank rank) { rank_in_team = rank; }

Rank process_rank() { return rank_in_team; }

}  // namespace ritzkit
