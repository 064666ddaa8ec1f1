#pragma once

#include <ritzkit/stochastic/ising/model.hpp>

#include <stop_token>
#include <vector>

namespace ritzkit::ising {

/// States of low energy, sᵢ = ±1, from which to look for the least F.
///
/// If one state satisfies every bond and every field, the least F lies downhill from it, and it is
/// the only one. Otherwise the model is frustrated and F may have many minima; the states
/// are then the ordered ones and as many annealed ones as the size of the model allows.
struct Starts {
  std::vector<Array> states;
  bool frustrated = false;
};

[[nodiscard]] Starts low_energy_states(const Model& model, const std::stop_token& stop);

}  // namespace ritzkit::ising
