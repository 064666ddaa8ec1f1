#pragma once

#include <ritzkit/deterministic/fem/module/integrals/term.hpp>

namespace ritzkit::dirichlet::fem {

/// The coefficients of ∫ k|∇φ|² + cφ² + ∫ aφ² over the natural parts.
struct Form {
  Datum conductivity, reaction;
  std::map<int, Formula> transfers;  ///< By part, where a is not 0.

  /// Whether cells with a rule of many points are condensed to few. That pays over the hundreds of
  /// products of an eigenvalue problem, and costs digits where the data have a huge contrast.
  bool condensed = false;
};

[[nodiscard]] Form form_of(const PosedProblem& problem);

/// ∫ ρφ²
[[nodiscard]] Form mass_form(const Formula& density);

/// The matrix Kᵢⱼ = ∫ k ∇Φᵢ·∇Φⱼ + c ΦᵢΦⱼ + ∫ a ΦᵢΦⱼ over the natural parts. It is never formed:
/// integrating again for each product is faster than reading it from memory would be.
///
/// |K| is the same with |c| and |a|. It is positive definite, and is what multigrid works on.
class Stiffness {
 public:
  enum class Quadrature {
    gauss,
    checking,  ///< The finer rule on which solutions are measured.
    lumped,
  };

  /// Throws InputError where k is negative or a coefficient is not finite.
  Stiffness(Form form, const Regions& regions, std::shared_ptr<const NodalSpace> space,
            Quadrature quadrature = Quadrature::gauss);
  Stiffness(const PosedProblem& problem, const Regions& regions,
            std::shared_ptr<const NodalSpace> space)
      : Stiffness(form_of(problem), regions, std::move(space)) {}

  /// The matrix of a sum of any symmetric forms.
  Stiffness(std::vector<TabulatedForm> tables, std::shared_ptr<const NodalSpace> space);

  /// That of the same forms on another space of the mesh.
  [[nodiscard]] Stiffness on(const Regions& regions, std::shared_ptr<const NodalSpace> space) const;

  /// Whether it was made from tables, and so has no `form`.
  [[nodiscard]] bool tabulated() const { return tables_.has_value(); }
  [[nodiscard]] const Form& form() const { return form_; }
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const { return space_; }

  /// Whether c or a is negative anywhere, so that K differs from |K|.
  [[nodiscard]] bool has_negative_terms() const { return negative_; }

  /// y += factor · K x in the rows of the free nodes. The hanging values of x are set first.
  void add(double factor, Vector& x, Vector& y, Signs signs) const;

  /// The same from this rank's cells, in the rows of all nodes, and with x as it is.
  void add_all_rows(double factor, const Vector& x, Vector& y, Signs signs) const;

  /// Each cell's share of xᵀ K x.
  [[nodiscard]] Vector energies(const Vector& x, Signs signs) const;

  /// A diagonal D ≥ |K|: the sum of such bounds for the cells.
  [[nodiscard]] Vector diagonal_bound() const;

  /// Adds the matrices on these cells to `matrices`, which has one after the other.
  void add_cell_matrices(const std::vector<int>& cells, Signs signs, Vector& matrices) const;

  /// The cells within which k varies by more than this factor.
  [[nodiscard]] std::vector<int> cells_of_contrast(double factor) const;

 private:
  Form form_;
  std::optional<std::vector<TabulatedForm>> tables_;
  std::shared_ptr<const NodalSpace> space_;
  std::vector<Term> terms_;
  bool negative_ = false;
};

}  // namespace ritzkit::dirichlet::fem
