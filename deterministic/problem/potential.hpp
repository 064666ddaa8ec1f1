#pragma once

#include <ritzkit/common/variational/row.hpp>

#include <Eigen/SparseCore>

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace ritzkit::dirichlet {

/// The system K A = b of a row on its free unknowns, or K A = λ M A. What it lacks is empty.
struct Matrices {
  Eigen::SparseMatrix<double> stiffness, mass;
  Vector load;
};

class MeshedField;

/// An approximation φ to the solution, by any method. In an eigenvalue problem it is the first
/// mode.
class Potential : public TrialFunction {
 public:
  /// n × (1 + dimension): φ and then ∇φ at each row of `points`, which lie in the domain.
  [[nodiscard]] virtual Points with_gradient(const Points& points) const = 0;

  [[nodiscard]] Array operator()(const Points& points) const override {
    return with_gradient(points).col(0);
  }

  /// The same with the derivatives up to this order, as `jet_variables` has them. Those that the
  /// method does not give are NaN.
  [[nodiscard]] virtual Points jet(const Points& points, int order) const;

  /// For each axis, the planes across which φ is not smooth, if it is pieced together on a grid.
  [[nodiscard]] virtual std::vector<std::vector<double>> breaks() const { return {}; }

  /// Its cells, if it is pieced together on a mesh.
  [[nodiscard]] virtual const MeshedField* field() const { return nullptr; }

  /// Assembled on request, where the method has them.
  [[nodiscard]] virtual std::optional<Matrices> matrices() const { return std::nullopt; }

  /// Ascending; none unless it is an eigenvalue problem.
  [[nodiscard]] virtual Vector eigenvalues() const { return {}; }

  /// The mode of eigenvalue i, from 0, with M[φ] = 1.
  [[nodiscard]] virtual std::shared_ptr<const Potential> mode(int /*i*/) const { return nullptr; }
};

/// A finite element solution.
class FemPotential : public Potential {
 public:
  /// The edges of the mesh as n × dimension points along them, with a row of NaN between edges.
  [[nodiscard]] virtual Points edges() const = 0;

  /// Writes the solution, and its error if the exact one is known, for ParaView.
  virtual void write_vtu(const std::filesystem::path& file) const = 0;
};

}  // namespace ritzkit::dirichlet
