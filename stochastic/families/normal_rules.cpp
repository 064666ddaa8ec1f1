#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/families/triangular_map.hpp>

#include <bit>

namespace ritzkit::bayes {
namespace {

struct Hermite {
  std::vector<int> nodes;  ///< Per axis.
  double tolerance;        ///< In F.
};
const std::array<Hermite, 4> hermite_levels{{{{12, 24, 48, 96, 192, 384}, 1e-12},
                                             {{6, 10, 16, 26, 42, 68, 110}, 1e-9},
                                             {{4, 6, 9, 14, 21, 32}, 1e-7},
                                             {{4, 6, 8, 11, 15}, 1e-5}}};

/// Where Sobol points disagree by this much in F, the energy has poles that no more of them tame.
constexpr double hopeless = 1;

/// Operations in one pass over a rule, beyond which no finer one is solved on.
constexpr double most_operations = 2e8;

}  // namespace

NormalRules::NormalRules(const Energy& energy, int degree)
    : energy_(energy),
      gauss_(energy.dimension() <= 4 && !energy.has_kinks() && !energy.may_jump()) {
  const int d = energy.dimension();
  // The terms of the map's last component; a rule needs many points for each.
  const double terms = TriangularMap::count(d, degree) - TriangularMap::count(d - 1, degree);
  const double cost = energy.cost() + 4 * d * terms;
  std::vector<int> all;
  if (gauss_) {
    all = hermite_levels[d - 1].nodes;
    if (energy.cost() > costly) all.insert(all.begin(), (all[0] + 2) / 2);
    while (all.size() > 2 && degree > 1 && all[0] < 2 * degree + 3) all.erase(all.begin());
    tolerance_ = hermite_levels[d - 1].tolerance * (degree > 1               ? 1e3
                                                    : energy.cost() > costly ? 100
                                                                             : 1);
  } else {
    const double least = std::max(d <= 4 ? 1024.0 : 256.0, terms * (degree == 1 ? 4 : 32));
    for (int n = static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
         all.size() < 2 || n <= 1 << 16; n *= 4) {
      all.push_back(n);
    }
    tolerance_ = d <= 4 ? 1e-4 : 3e-4 * d;
  }
  for (const int size : all) {
    const bool affordable =
        sizes_.empty() ||
        (gauss_ ? std::pow(sizes_.back(), d) : sizes_.back()) * cost < most_operations;
    if (sizes_.size() < 2 || affordable) sizes_.push_back(size);
  }
}

const Rule& NormalRules::operator[](int level) const {
  return (gauss_ ? hermite_rule : sobol_rule)(energy_.dimension(), sizes_.at(level));
}

double NormalRules::free_energy(const MappedDensity& density, int level) const {
  const Rule& rule = (*this)[level];
  const auto [points, log_q] = density.image(rule.points);
  return (rule.weights * (energy_(points) + log_q)).sum();
}

NormalRules::Confirmation NormalRules::confirm(const MappedDensity& density, int level) const {
  const double coarse = free_energy(density, level), fine = free_energy(density, level + 1);
  const double change = std::abs(fine - coarse);
  const bool agrees = change <= tolerance_ + 1e-14 * std::abs(coarse);
  return {fine, agrees && gauss_ ? 0 : change, agrees,
          std::isfinite(fine) && (gauss_ || change < hopeless) && level + 2 < std::ssize(sizes_)};
}

int NormalRules::adequate(const MappedDensity& density) const {
  int level = 0;
  while (level + 2 < std::ssize(sizes_)) {
    const Confirmation check = confirm(density, level);
    if (check.agrees || !check.can_refine) break;
    ++level;
  }
  return level;
}

}  // namespace ritzkit::bayes
