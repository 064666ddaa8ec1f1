#include <ritzkit/deterministic/fem/module/space/ranks.hpp>
#include <ritzkit/deterministic/fem/module/space/team.hpp>

#include <cstdio>
#include <numeric>

namespace ritzkit::dirichlet::fem {

double Ranks::sum(double value) const {
  if (count > 1) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, team);
  return value;
}

double Ranks::max(double value) const {
  if (count > 1) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, team);
  return value;
}

void Ranks::sum(Vector& values) const {
  if (count == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                team);
}

int Ranks::sum_before(int value) const {
  const std::vector<int> values = collect(std::vector{value}, To::all);
  return std::reduce(values.begin(), values.begin() + index);
}

void Ranks::collect(const void* items, int size, int bytes_each, void* all, To to) const {
  std::vector<int> sizes(count), starts(count);
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, team);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  MPI_Datatype item;
  MPI_Type_contiguous(bytes_each, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  if (to == To::all) {
    MPI_Allgatherv(items, size, item, all, sizes.data(), starts.data(), item, team);
  } else {
    MPI_Gatherv(items, size, item, all, sizes.data(), starts.data(), item, 0, team);
  }
  MPI_Type_free(&item);
}

void Ranks::abort(const std::string& reason, int status) const {
  std::fprintf(stderr, "%s\n", reason.c_str());
  MPI_Abort(MPI_COMM_WORLD, status);
  std::abort();
}

}  // namespace ritzkit::dirichlet::fem
