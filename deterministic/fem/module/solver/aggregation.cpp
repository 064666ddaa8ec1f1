#include <ritzkit/deterministic/fem/module/solver/aggregation.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr int none = -1;
constexpr int most_solved_directly = 100;  ///< The inverse then costs no more than a cycle would.

/// An entry is strong if it is this share of the largest. Across stretched cells it has ¼.
constexpr double strong_share = 0.3;

/// A row whose other entries are all below this share of its diagonal needs no coarser level.
constexpr double isolated_share = 1e-3;

/// Of Jacobi's step, against Gershgorin's bound. Theory has 4/3 of the true largest eigenvalue,
/// which is about ¾ of that bound.
constexpr double prolongation_damping = 1.75;

/// A level that shrinks by less than the first factor is not worth having. A second visit to one
/// that shrinks by less than the other, as it does along one direction only, would cost too much.
constexpr double least_shrinkage = 1.1, shrinkage_for_two_visits = 4;

/// Which neighbours a smooth error cannot differ much from: those whose −aᵢⱼ is a fair share of the
/// largest in both rows.
class Strength {
 public:
  explicit Strength(const Sparse& a) : roots_(a.rows()) {
    for_segments(a.rows(), [&](Index begin, Index count) {
      for (int i = static_cast<int>(begin); i < begin + count; ++i) {
        const Sparse::Row row = a[i];
        double largest = 0, diagonal = 0;
        for (int k = 0; k < row.size; ++k) {
          if (row.columns[k] == i) diagonal = row.values[k];
          largest = std::max(largest, -row.values[k]);
        }
        roots_(i) = largest > isolated_share * diagonal ? std::sqrt(largest) : 0;
      }
    });
  }

  /// Whether the diagonal so outweighs the row that smoothing alone solves for this node.
  [[nodiscard]] bool isolated(int i) const { return roots_(i) == 0; }

  [[nodiscard]] bool strong(int i, int j, double entry) const {
    return -entry > strong_share * roots_(i) * roots_(j) && !isolated(j);
  }

 private:
  Vector roots_;
};

struct Aggregates {
  std::vector<int> of_node;
  int count = 0;
};

/// Each node whose strong neighbours are all free gathers them; the rest join a neighbour.
Aggregates aggregate(const Sparse& a, const Strength& strength, int owned) {
  Aggregates found{std::vector<int>(a.rows(), none)};
  std::vector<int> gathered;
  for (int i = 0; i < owned; ++i) {
    if (found.of_node[i] != none || strength.isolated(i)) continue;
    const Sparse::Row row = a[i];
    gathered.clear();
    bool free = true;
    for (int k = 0; free && k < row.size; ++k) {
      const int j = row.columns[k];
      if (j >= owned || !strength.strong(i, j, row.values[k])) continue;
      free = found.of_node[j] == none;
      gathered.push_back(j);
    }
    if (!free || gathered.empty()) continue;
    for (const int j : gathered) found.of_node[j] = found.count;
    found.of_node[i] = found.count++;
  }
  const std::vector<int> first = found.of_node;
  for (int i = 0; i < owned; ++i) {
    if (first[i] != none || strength.isolated(i)) continue;
    const Sparse::Row row = a[i];
    double strongest = 0;
    for (int k = 0; k < row.size; ++k) {
      if (first[row.columns[k]] == none || -row.values[k] <= strongest) continue;
      strongest = -row.values[k];
      found.of_node[i] = first[row.columns[k]];
    }
    if (found.of_node[i] == none) found.of_node[i] = found.count++;
  }
  return found;
}

/// Numbers the aggregates of all ranks together, and tells each copy of a node its owner's.
void join_ranks(const NodalSpace& space, Aggregates& aggregates) {
  const int before = space.ranks.sum_before(aggregates.count);
  Vector numbers(space.size());
  for (int i = 0; const int number : aggregates.of_node)
    numbers(i++) = number == none ? none : before + number;
  space.copy_from_owners(numbers);
  for (int i = 0; int& number : aggregates.of_node) number = static_cast<int>(numbers(i++));
  aggregates.count = static_cast<int>(space.ranks.sum(aggregates.count));
}

/// Each aggregate's indicator function after one step of Jacobi's iteration along strong entries.
/// A row that several ranks share stays as it is, for none of them knows all of it.
Sparse prolongation(const Sparse& a, const Strength& strength, const Aggregates& aggregates,
                    const Vector& sharers) {
  return {a.rows(), aggregates.count, [&](int i, Sparse::Sum& sum) {
            const int own = aggregates.of_node[i];
            if (own == none) return;
            sum.add(own, 1);
            if (sharers(i) > 1) return;
            const Sparse::Row row = a[i];
            double diagonal = 0, others = 0;  // The diagonal takes the weak entries.
            for (int k = 0; k < row.size; ++k) {
              if (strength.strong(i, row.columns[k], row.values[k])) {
                others += row.values[k];
              } else {
                diagonal += row.values[k];
              }
            }
            if (others == 0 || diagonal <= 0) return;
            const double damping = prolongation_damping / (diagonal - others);
            sum.add(own, -damping * diagonal);
            for (int k = 0; k < row.size; ++k) {
              const int j = row.columns[k], other = aggregates.of_node[j];
              if (other != none && strength.strong(i, j, row.values[k]))
                sum.add(other, -damping * row.values[k]);
            }
          }};
}

/// Gershgorin's bound: Dᵢ = Σ |aᵢⱼ|.
Vector inverse_row_sums(const Sparse& a, const NodalSpace& space) {
  Vector sums(a.rows());
  for_segments(a.rows(), [&](Index begin, Index count) {
    for (int i = static_cast<int>(begin); i < begin + count; ++i) {
      sums(i) = Eigen::Map<const Array>(a[i].values, a[i].size).abs().sum();
    }
  });
  space.sum_over_ranks(sums);
  return (sums.array() > 0).select(sums.cwiseInverse(), 0);
}

/// Empty if the matrix is singular to round-off; the level then only smooths.
Matrix inverse_of(const Sparse& a) {
  Matrix dense = a.dense(), identity = Matrix::Identity(a.rows(), a.rows());
  for (int i = 0; i < a.rows(); ++i) {
    if (a[i].size > 0) continue;
    dense(i, i) = 1;
    identity(i, i) = 0;
  }
  const std::optional<Matrix> lower = cholesky(dense);
  return lower ? solve_cholesky(*lower, std::move(identity)) : Matrix();
}

}  // namespace

std::unique_ptr<Level> smoother(std::shared_ptr<const Sparse> matrix,
                                std::shared_ptr<const NodalSpace> space) {
  auto level = std::make_unique<Level>();
  level->inverse_bound = inverse_row_sums(*matrix, *space);
  level->subtract = [matrix = std::move(matrix), space = std::move(space)](Vector& x, Vector& r) {
    space->open(r);
    matrix->add(-1, x, r);
    space->sum_over_ranks(r);
  };
  return level;
}

std::unique_ptr<Level> algebraic_levels(Sparse matrix, std::shared_ptr<const NodalSpace> space) {
  const auto a = std::make_shared<const Sparse>(std::move(matrix));
  std::unique_ptr<Level> level = smoother(a, space);
  level->smoothing_steps = 2;
  const Ranks ranks = space->ranks;
  if (ranks.count == 1 && a->rows() <= most_solved_directly) {
    level->inverse = inverse_of(*a);
    return level;
  }

  const Strength strength(*a);
  Aggregates aggregates = aggregate(*a, strength, space->owned);
  if (ranks.count > 1) join_ranks(*space, aggregates);
  const double shrinkage = ranks.sum(space->owned) / aggregates.count;
  if (aggregates.count == 0 || shrinkage < least_shrinkage) return level;

  Vector sharers = Vector::Ones(a->rows());
  space->sum_over_ranks(sharers);
  const auto p = std::make_shared<const Sparse>(prolongation(*a, strength, aggregates, sharers));
  const auto pt = std::make_shared<const Sparse>(p->transposed());
  level->prolong = [p](Vector& coarse, Vector& fine) {
    clear(fine);
    p->add(1, coarse, fine);
  };
  level->restrict = [pt, space](Vector& fine, Vector& coarse) {
    space->open(fine);
    clear(coarse);
    pt->add(1, fine, coarse);
    space->ranks.sum(coarse);
    space->copy_from_owners(fine);
  };
  const NodalSpace unshared{.nodes = {.size = aggregates.count}, .owned = aggregates.count};
  level->coarser =
      algebraic_levels(sum_over(ranks, *pt * (*a * *p)), std::make_shared<NodalSpace>(unshared));
  if (shrinkage > shrinkage_for_two_visits && level->coarser->coarser) level->visits = 2;
  return level;
}

}  // namespace ritzkit::dirichlet::fem
