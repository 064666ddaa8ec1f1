#include <ritzkit/common/basis/refinement.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/families/triangular_map.hpp>

#include <bit>

namespace ritzkit::bayes {
namespace {

struct Hermite {
  std::vector<int> nodes;  ///< Per axis.
  double tolerance;        ///< In F: what so many nodes reach on a smooth, skewed energy.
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
    // A map's own gap is far larger than a Gaussian's error, and a costly energy is spared.
    constexpr double slack_for_maps = 1e3, slack_if_costly = 100;
    tolerance_ = hermite_levels[d - 1].tolerance;
    if (degree > 1) {
      tolerance_ *= slack_for_maps;
    } else if (energy.cost() > costly) {
      tolerance_ *= slack_if_costly;
    }
  } else {
    const double fewest = d <= 4 ? 1024 : 256;
    const double per_term = degree == 1 ? 4 : 32;
    const double least = std::max(fewest, terms * per_term);
    for (int n = static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
         all.size() < 2 || n <= 1 << 16; n *= 4) {
      all.push_back(n);
    }
    // What some thousands of Sobol points can reach.
    constexpr double in_few_dimensions = 1e-4, per_dimension = 3e-4;
    tolerance_ = d <= 4 ? in_few_dimensions : per_dimension * d;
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
  return compare(free_energy(density, level), free_energy(density, level + 1), level);
}

NormalRules::Confirmation NormalRules::compare(double coarse, double fine, int level) const {
  constexpr double round_off = 1e-14;  // Of a sum over the points, relative to its size.
  const double change = std::abs(fine - coarse);
  const bool agrees = change <= tolerance_ + round_off * std::abs(coarse);
  return {fine, agrees && gauss_ ? 0 : change, agrees,
          std::isfinite(fine) && (gauss_ || change < hopeless) && level + 2 < std::ssize(sizes_)};
}

int NormalRules::adequate(const MappedDensity& density) const {
  const int last = static_cast<int>(sizes_.size()) - 2;  // The one after it only confirms.
  if (last == 0) return 0;
  return refine_until_agreed([&](int level) { return free_energy(density, level); },
                             [&](double coarse, double fine, int level) -> std::optional<int> {
                               const Confirmation check = compare(coarse, fine, level);
                               if (check.agrees || !check.can_refine) return level;
                               if (level + 1 == last) return last;
                               return std::nullopt;
                             });
}

}  // namespace ritzkit::bayes
