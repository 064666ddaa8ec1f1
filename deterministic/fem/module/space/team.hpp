#pragma once

#include <ritzkit/common/machine.hpp>

#include <mpi.h>

#include <string_view>

namespace ritzkit::dirichlet::fem {

/// Starts MPI, until the process ends.
void start_mpi();

/// Starts MPI, takes this process's share of its machine's cores, and finds the processes that give
/// the same `job`. Returns its rank among them.
[[nodiscard]] Rank form_team(std::string_view job);

/// Those processes.
inline MPI_Comm team = MPI_COMM_SELF;

}  // namespace ritzkit::dirichlet::fem
