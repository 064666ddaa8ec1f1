#include <ritzkit/stochastic/ising/starts.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace ritzkit::ising {
namespace {

/// The bonds of each spin, with that spin as i.
using Neighbours = std::vector<std::vector<Bond>>;

Neighbours neighbours_of(const Model& model) {
  Neighbours neighbours(model.spins());
  for (const auto& [i, j, strength] : model.bonds) {
    neighbours[i].push_back({i, j, strength});
    neighbours[j].push_back({j, i, strength});
  }
  return neighbours;
}

double field_on(const std::vector<Bond>& bonds, const Array& s) {
  double field = 0;
  for (const Bond& bond : bonds) field += bond.strength * s[bond.j];
  return field;
}

/// Sets each spin, spreading out from a first, as the neighbours set before it would have it.
/// Each connected part then turns as a whole towards the field.
Array ordered_state(const Model& model, const Neighbours& neighbours) {
  Array s = Array::Zero(model.spins());
  for (int first = 0; first < model.spins(); ++first) {
    if (s[first] != 0) continue;
    s[first] = 1;
    std::vector<int> part{first};
    double alignment = 0;
    for (std::size_t k = 0; k < part.size(); ++k) {
      alignment += model.bias[part[k]] * s[part[k]];
      for (const Bond& bond : neighbours[part[k]]) {
        if (s[bond.j] != 0) continue;
        s[bond.j] = field_on(neighbours[bond.j], s) < 0 ? -1 : 1;
        part.push_back(bond.j);
      }
    }
    for (const int spin : part) s[spin] *= alignment < 0 ? -1 : 1;
  }
  return s;
}

/// Heat-bath sweeps from a temperature of the size of a typical spin's field down to none.
Array annealed_state(const Model& model, const Neighbours& neighbours, int sweeps, unsigned seed) {
  double squares = model.bias.square().sum();
  for (const Bond& bond : model.bonds) squares += 2 * bond.strength * bond.strength;
  const double hottest = 1.5 * std::sqrt(squares / static_cast<double>(model.spins()));
  std::mt19937 random(seed);
  Array s = Array::Zero(model.spins());
  for (int left = sweeps - 1; left >= 0; --left) {
    for (Index i = 0; i < s.size(); ++i) {
      const double uniform = std::ldexp(random() + 0.5, -32);
      const double noise = hottest * left / sweeps * std::log(uniform / (1 - uniform)) / 2;
      s[i] = model.bias[i] + field_on(neighbours[i], s) + noise < 0 ? -1 : 1;
    }
  }
  return s;
}

}  // namespace

Starts low_energy_states(const Model& model, const std::stop_token& stop) {
  const Neighbours neighbours = neighbours_of(model);
  const Array ordered = ordered_state(model, neighbours);
  const auto satisfied = [&](const Bond& b) {
    return b.strength * ordered[b.i] * ordered[b.j] > 0;
  };
  if (std::ranges::all_of(model.bonds, satisfied) && (model.bias * ordered >= 0).all()) {
    return {{ordered}};
  }

  const bool symmetric = (model.bias == 0).all();
  std::vector<Array> states{ordered};
  if (!symmetric) states.insert(states.end(), {-ordered, model.bias.sign()});
  const std::size_t count =
      std::min<std::size_t>(32, 200'000 / (model.spins() + model.bonds.size()));
  for (unsigned seed = 1; seed <= count; ++seed) {
    if (stop.stop_requested()) throw Cancelled();
    Array s = annealed_state(model, neighbours, 100, seed);
    if (symmetric && s.sum() < 0) s = -s;
    if (std::ranges::none_of(states, [&](const Array& other) { return (other == s).all(); })) {
      states.push_back(std::move(s));
    }
  }
  return {states, true};
}

}  // namespace ritzkit::ising
