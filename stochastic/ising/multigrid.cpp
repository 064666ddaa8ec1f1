#include <ritzkit/stochastic/ising/multigrid.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::ising {
namespace {

using Triplets = std::vector<Eigen::Triplet<double>>;

/// A wave that is constant on each group is too stiff, so its correction falls short by about this.
constexpr double overcorrection = 1.6;

}  // namespace

Multigrid::Multigrid(Index spins, const std::vector<Bond>& bonds) {
  Triplets entries;
  entries.reserve(bonds.size());
  for (const auto& [i, j, strength] : bonds)
    entries.emplace_back(std::max(i, j), std::min(i, j), strength);
  levels_.push_back({Sparse(spins, spins)});
  levels_[0].lower.setFromTriplets(entries.begin(), entries.end());
  while (true) {
    const Sparse& lower = levels_.back().lower;
    Joining joining = in_pairs(lower);
    const Joining second = in_pairs(joined(lower, joining).lower);
    for (std::size_t i = 0; i < joining.group.size(); ++i) {
      joining.sign[i] = static_cast<signed char>(joining.sign[i] * second.sign[joining.group[i]]);
      joining.group[i] = second.group[joining.group[i]];
    }
    joining.groups = second.groups;
    // A cycle visits the next level twice, so that must be less than half as large.
    if (2 * joining.groups >= lower.rows()) break;
    Level next = joined(lower, joining);
    levels_.back().joining = std::move(joining);
    levels_.push_back(std::move(next));
  }
}

/// From the last spin down, each takes the free neighbour that it is most strongly bound to.
Multigrid::Joining Multigrid::in_pairs(const Sparse& lower) {
  constexpr int free = -1;
  Joining pairs{std::vector<int>(lower.rows(), free), std::vector<signed char>(lower.rows(), 1)};
  for (Index i = lower.rows() - 1; i >= 0; --i) {
    if (pairs.group[i] != free) continue;
    Index partner = i;
    double strongest = 0;
    for (Sparse::InnerIterator bond(lower, i); bond; ++bond) {
      if (pairs.group[bond.col()] != free || std::abs(bond.value()) < std::abs(strongest)) continue;
      partner = bond.col();
      strongest = bond.value();
    }
    pairs.group[i] = pairs.group[partner] = pairs.groups++;
    if (strongest < 0) pairs.sign[partner] = -1;
  }
  return pairs;
}

Multigrid::Level Multigrid::joined(const Sparse& lower, const Joining& joining) {
  Level level{Sparse(joining.groups, joining.groups), Vector::Zero(joining.groups)};
  Triplets entries;
  entries.reserve(lower.nonZeros());
  for (Index i = 0; i < lower.rows(); ++i) {
    for (Sparse::InnerIterator bond(lower, i); bond; ++bond) {
      const auto [low, high] = std::minmax(joining.group[i], joining.group[bond.col()]);
      const double strength = joining.sign[i] * joining.sign[bond.col()] * bond.value();
      if (low == high) {
        level.inside(low) += 2 * strength;
      } else {
        entries.emplace_back(high, low, strength);
      }
    }
  }
  level.lower.setFromTriplets(entries.begin(), entries.end());
  return level;
}

bool Multigrid::set_diagonal(Vector diagonal) {
  levels_[0].diagonal = std::move(diagonal);
  for (std::size_t k = 1; k < levels_.size(); ++k) {
    const Level& fine = levels_[k - 1];
    levels_[k].diagonal = -levels_[k].inside;
    for (Index i = 0; i < fine.diagonal.size(); ++i)
      levels_[k].diagonal(fine.joining.group[i]) += fine.diagonal(i);
  }
  for (Level& level : levels_) level.inverse = level.diagonal.cwiseInverse();
  return std::ranges::all_of(levels_, [](const Level& l) { return l.diagonal.minCoeff() > 0; });
}

Vector Multigrid::times(std::size_t level, const Vector& v) const {
  const Level& here = levels_[level];
  Vector image(v.size());
  for (Index i = 0; i < v.size(); ++i) {
    double sum = here.diagonal(i) * v(i);
    for (Sparse::InnerIterator bond(here.lower, i); bond; ++bond) {
      sum -= bond.value() * v(bond.col());
      image(bond.col()) -= bond.value() * v(i);
    }
    image(i) = sum;
  }
  return image;
}

Vector Multigrid::cycle(std::size_t level, const Vector& b) const {
  const Level& here = levels_[level];
  const auto& [group, sign, groups] = here.joining;
  const Index n = b.size();

  // A sweep of Gauss and Seidel upwards leaves the residual that the later spins exert.
  Vector x(n), later = Vector::Zero(n);
  for (Index i = 0; i < n; ++i) {
    double sum = b(i);
    for (Sparse::InnerIterator bond(here.lower, i); bond; ++bond)
      sum += bond.value() * x(bond.col());
    x(i) = sum * here.inverse(i);
    for (Sparse::InnerIterator bond(here.lower, i); bond; ++bond)
      later(bond.col()) += bond.value() * x(i);
  }
  if (groups > 0) {
    Vector residual = Vector::Zero(groups);
    for (Index i = 0; i < n; ++i) residual(group[i]) += sign[i] * later(i);
    Vector correction = cycle(level + 1, residual);
    correction += cycle(level + 1, residual - times(level + 1, correction));
    for (Index i = 0; i < n; ++i) x(i) += overcorrection * sign[i] * correction(group[i]);
  }
  later = b;
  for (Index i = n - 1; i >= 0; --i) {
    double sum = later(i);
    for (Sparse::InnerIterator bond(here.lower, i); bond; ++bond)
      sum += bond.value() * x(bond.col());
    x(i) = sum * here.inverse(i);
    for (Sparse::InnerIterator bond(here.lower, i); bond; ++bond)
      later(bond.col()) += bond.value() * x(i);
  }
  return x;
}

}  // namespace ritzkit::ising
