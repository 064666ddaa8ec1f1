#pragma once

#include <ritzkit/stochastic/model/energy.hpp>

#include <random>

namespace ritzkit::bayes {

/// The prior's distribution function of one free coordinate, with the others at 0. It is linear
/// between its nodes.
class PriorTable {
 public:
  PriorTable() = default;
  PriorTable(const Energy& prior, int coordinate);

  [[nodiscard]] bool empty() const { return nodes_.size() == 0; }  ///< If there is none.
  [[nodiscard]] double cdf(double u) const;
  [[nodiscard]] double quantile(double level) const;

 private:
  Array nodes_, cdf_;
};

/// Where a search may begin, in the free coordinates. No units can be assumed and a prior may be
/// far too wide, so values come from the priors, from every order of magnitude, and from the data:
/// a location lies among them, a width is like their range, and a rate like its inverse.
/// The same model always gives the same sequence.
class Starts {
 public:
  Starts(const Model& model, int dimension);

  [[nodiscard]] double value(int coordinate);  ///< Of any kind.
  [[nodiscard]] Points points(Index count);
  [[nodiscard]] Index below(Index count);  ///< A whole number from 0.

  /// The prior's probability below u, with the other coordinates at 0. Nothing for a flat prior.
  [[nodiscard]] std::optional<double> prior_cdf(int coordinate, double u) const;

 private:
  enum class Kind { prior, unit, datum, magnitude, width, rate };

  [[nodiscard]] double uniform(double from = 0, double to = 1);
  [[nodiscard]] double value(int coordinate, Kind kind);
  [[nodiscard]] double from_prior(int coordinate);
  [[nodiscard]] double from_data(Kind kind);
  [[nodiscard]] double power_of_ten(double from, double to);  ///< With either sign.

  const Model& model_;
  std::vector<PriorTable> priors_;
  std::vector<const Array*> columns_;
  std::vector<Bounds> ranges_;  ///< Of the columns.
  std::mt19937_64 random_;
};

}  // namespace ritzkit::bayes
