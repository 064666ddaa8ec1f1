#include <ritzkit/stochastic/ising/model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace ritzkit::ising {
namespace {

constexpr double most_spins = 2048 * 2048;
constexpr double most_strength = 1e9;

using Site = std::array<int, 3>;

/// The sides of the lattice in three dimensions. The spins of a matrix stand in a line.
Site sides_of(const Problem& problem) {
  Site sides{static_cast<int>(problem.couplings.rows()), 1, 1};
  std::ranges::copy(problem.lattice, sides.begin());
  return sides;
}

int number_of(const Site& site, const Site& sides) {
  return site[0] + sides[0] * (site[1] + sides[1] * site[2]);
}

template <class Visit>
void for_sites(const Site& sides, const Visit& visit) {
  for (int z = 0; z < sides[2]; ++z) {
    for (int y = 0; y < sides[1]; ++y) {
      for (int x = 0; x < sides[0]; ++x) visit(Site{x, y, z});
    }
  }
}

std::vector<Bond> lattice_bonds(const Problem& problem) {
  double spins = 1;
  for (const int side : problem.lattice) spins *= std::max(side, 0);
  if (problem.lattice.size() > 3 || spins == 0) {
    throw InputError(problem.location,
                     "a lattice has one to three sides of at least one spin each, like [4, 4].");
  }
  if (spins > most_spins) {
    throw InputError(problem.location,
                     fmt::format("the lattice has {:.0f} spins, and the limit is {:.0f}. The "
                                 "largest square is [2048, 2048] and the largest cube "
                                 "[161, 161, 161].",
                                 spins, most_spins));
  }
  const Site sides = sides_of(problem);
  const double strength = problem.beta * problem.coupling;
  std::vector<Bond> bonds;
  for_sites(sides, [&](const Site& site) {
    for (int axis = 0; axis < 3 && strength != 0; ++axis) {
      Site next = site;
      next[axis] = (site[axis] + 1) % sides[axis];
      if (next[axis] == 0 && (!problem.periodic || sides[axis] <= 2)) continue;
      bonds.push_back({number_of(site, sides), number_of(next, sides), strength});
    }
  });
  return bonds;
}

std::vector<Bond> matrix_bonds(const Problem& problem) {
  const Matrix& matrix = problem.couplings;
  if (matrix.rows() != matrix.cols()) {
    throw InputError(problem.location,
                     fmt::format("the coupling matrix has {} rows and {} columns. It must be "
                                 "square, with a row and a column for each spin.",
                                 matrix.rows(), matrix.cols()));
  }
  const bool triangle = matrix.isUpperTriangular(0) || matrix.isLowerTriangular(0);
  constexpr double written_digits = 1e-9;  // Two copies of a number in a file may differ so.
  const double rounding = written_digits * matrix.cwiseAbs().maxCoeff();
  std::vector<Bond> bonds;
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = i + 1; j < matrix.rows(); ++j) {
      if (!triangle && std::abs(matrix(i, j) - matrix(j, i)) > rounding) {
        throw InputError(
            problem.location,
            fmt::format("the coupling matrix has {0:g} in row {2}, column {3}, but {1:g} in row "
                        "{3}, column {2}. Both are the same bond: make the matrix symmetric, or "
                        "fill in one triangle alone.",
                        matrix(i, j), matrix(j, i), i + 1, j + 1));
      }
      const double strength = problem.beta * (matrix(i, j) + matrix(j, i)) / (triangle ? 1 : 2);
      if (strength != 0) bonds.push_back({i, j, strength});
    }
  }
  return bonds;
}

Array bias_of(const Problem& problem, Index spins) {
  const Index given = std::ssize(problem.field);
  if (given == 1) return Array::Constant(spins, problem.beta * problem.field.front());
  if (given == spins) return problem.beta * Eigen::Map<const Array>(problem.field.data(), spins);
  throw InputError(problem.location,
                   fmt::format("the field has {} values for {} spins. Give one number, or one for "
                               "each spin.",
                               given, spins));
}

}  // namespace

Model pose(const Problem& problem) {
  if (problem.lattice.empty() == (problem.couplings.size() == 0)) {
    throw InputError(problem.location,
                     "an Ising model needs either a lattice, such as lattice = [4, 4], or a matrix "
                     "of couplings, such as coupling = \"J.csv\", and not both.");
  }
  if (!(problem.beta >= 0)) {
    throw InputError(problem.location,
                     fmt::format("beta is {:g}. It is 1/temperature and cannot be negative; for an "
                                 "antiferromagnet, make the coupling negative.",
                                 problem.beta));
  }
  Model model{problem.lattice.empty() ? matrix_bonds(problem) : lattice_bonds(problem)};
  const Site sides = sides_of(problem);
  model.bias = bias_of(problem, Index{sides[0]} * sides[1] * sides[2]);
  const auto moderate = [](double x) { return std::abs(x) <= most_strength; };
  if (!std::ranges::all_of(model.bonds, moderate, &Bond::strength) ||
      !std::ranges::all_of(model.bias, moderate)) {
    throw InputError(problem.location,
                     fmt::format("beta times a coupling or a field is not a number of size at most "
                                 "{:g}. Check their units, or lower beta.",
                                 most_strength));
  }
  return model;
}

void add_exerted(const std::vector<Bond>& bonds, const Eigen::Ref<const Array>& magnetisations,
                 Eigen::Ref<Array> field) {
  for (const auto& [i, j, strength] : bonds) {
    field[i] += strength * magnetisations[j];
    field[j] += strength * magnetisations[i];
  }
}

Array exerted(const std::vector<Bond>& bonds, const Array& magnetisations) {
  Array field = Array::Zero(magnetisations.size());
  add_exerted(bonds, magnetisations, field);
  return field;
}

Array shortest_wave(const Problem& problem) {
  const Site sides = sides_of(problem);
  Array phase = Array::Zero(Index{sides[0]} * sides[1] * sides[2]);
  for_sites(sides, [&](const Site& site) {
    for (int axis = 0; axis < 3; ++axis) {
      const Index steps = Index{site[axis]} * (sides[axis] / 2) % sides[axis];
      phase[number_of(site, sides)] +=
          2 * std::numbers::pi * static_cast<double>(steps) / sides[axis];
    }
  });
  return phase;
}

std::vector<std::vector<int>> blocks_of(const Problem& problem, int side) {
  const Site sides = sides_of(problem);
  Site counts{}, axes{0, 1, 2};
  for (const int axis : axes) counts[axis] = (sides[axis] - 1) / side + 1;
  std::ranges::stable_sort(axes, {}, [&](int axis) { return std::min(sides[axis], side); });

  std::vector<std::vector<int>> blocks;
  for_sites(counts, [&](const Site& block) {
    Site extent{};
    for (int k = 0; k < 3; ++k) extent[k] = std::min(side, sides[axes[k]] - side * block[axes[k]]);
    std::vector<int>& spins = blocks.emplace_back();
    for_sites(extent, [&](const Site& offset) {
      Site site{};
      for (int k = 0; k < 3; ++k) site[axes[k]] = side * block[axes[k]] + offset[k];
      spins.push_back(number_of(site, sides));
    });
  });
  return blocks;
}

SplitBonds split(const Model& model, const std::vector<std::vector<int>>& blocks) {
  std::vector<int> block_of(model.spins()), place(model.spins());
  for (int b = 0; b < std::ssize(blocks); ++b) {
    for (int k = 0; k < std::ssize(blocks[b]); ++k) {
      block_of[blocks[b][k]] = b;
      place[blocks[b][k]] = k;
    }
  }
  SplitBonds bonds{.inside = std::vector<std::vector<Bond>>(blocks.size())};
  for (const Bond& bond : model.bonds) {
    if (block_of[bond.i] == block_of[bond.j]) {
      const auto [first, second] = std::minmax(place[bond.i], place[bond.j]);
      bonds.inside[block_of[bond.i]].push_back({first, second, bond.strength});
    } else {
      bonds.between.push_back(bond);
    }
  }
  return bonds;
}

}  // namespace ritzkit::ising
