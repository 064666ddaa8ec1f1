#include <ritzkit/stochastic/ising/ising.hpp>
#include <ritzkit/stochastic/ising/study/arrays.hpp>

#include <fmt/format.h>

namespace ritzkit::ising {
namespace {

class SpinArrays : public RowArrays {
 public:
  explicit SpinArrays(const Row& row)
      : q_(std::dynamic_pointer_cast<const SpinDensity>(row.trial)) {}

  [[nodiscard]] Array density(const Points& points) const override {
    const Index spins = q().magnetisations().size();
    if (points.cols() != spins || !(points.abs() == 1).all())
      throw InputError({}, fmt::format("a state needs 1 or -1 for each of the {} spins.", spins));
    return q()(points);
  }

  [[nodiscard]] NamedMatrices matrices() const override {
    NamedMatrices named;
    named.emplace_back("magnetisations", Vector(q().magnetisations()));
    return named;
  }

 private:
  [[nodiscard]] const SpinDensity& q() const {
    if (!q_) throw lacks("trial density. Take a row of the mean field");
    return *q_;
  }

  std::shared_ptr<const SpinDensity> q_;
};

}  // namespace

std::shared_ptr<const RowArrays> arrays_of(const Row& row) {
  return std::make_shared<SpinArrays>(row);
}

}  // namespace ritzkit::ising
