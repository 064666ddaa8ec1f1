#pragma once

#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/fem/module/results/locator.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>
#include <ritzkit/deterministic/problem/meshed_field.hpp>

#include <mutex>

namespace ritzkit::dirichlet::fem {

/// A finite element function on a whole mesh. It needs neither deal.II nor other ranks.
class FemSolution : public FemPotential, public MeshedField {
 public:
  FemSolution(std::shared_ptr<const NodalSpace> space, Vector values, std::optional<Formula> exact)
      : space_(std::move(space)), values_(std::move(values)), exact_(std::move(exact)) {}

  [[nodiscard]] Points with_gradient(const Points& points) const override;
  [[nodiscard]] Points edges() const override;
  void write_vtu(const std::filesystem::path& file) const override;

  [[nodiscard]] const MeshedField* field() const override { return this; }
  [[nodiscard]] Vector integrate(const std::vector<Integral>& integrals, const Indicator& v,
                                 const PosedProblem& rules) const override;
  [[nodiscard]] Atlas atlas(const std::vector<int>& parts) const override;

 protected:
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const { return space_; }
  [[nodiscard]] const Vector& values() const { return values_; }

 private:
  [[nodiscard]] Points evaluate(const Points& points) const;
  [[nodiscard]] Points in_cells(const std::vector<int>& cells, const Points& reference) const;

  std::shared_ptr<const NodalSpace> space_;
  Vector values_;
  std::optional<Formula> exact_;

  /// Made when it is first needed, and shared by copies.
  struct Search {
    std::once_flag made;
    std::optional<Locator> locator;
  };
  std::shared_ptr<Search> search_ = std::make_shared<Search>();
};

/// The pieces of all ranks as one space. A rank that it does not go `to` gets null.
[[nodiscard]] std::shared_ptr<const NodalSpace> collect_space(
    std::shared_ptr<const NodalSpace> space, Ranks::To to);

/// The nodal values in that space, from those in this rank's piece.
[[nodiscard]] Vector collect_values(const NodalSpace& piece, const Vector& values, Ranks::To to);

/// Both together.
[[nodiscard]] std::shared_ptr<const FemSolution> collect_solution(
    std::shared_ptr<const NodalSpace> space, const Vector& values,
    const std::optional<Formula>& exact, Ranks::To to = Ranks::To::first);

}  // namespace ritzkit::dirichlet::fem
