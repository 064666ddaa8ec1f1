#pragma once

#include <ritzkit/deterministic/fem/module/integrals/tabulated.hpp>

namespace ritzkit::dirichlet::fem {

/// Whether a negative reaction or transfer counts as it is, or by its size.
enum class Signs { kept, dropped };

/// One thread's room for a batch: nodal values before and after, and all between.
struct Workspace {
  explicit Workspace(const ShapeTable& basis)
      : from(basis.nodes()),
        to(basis.nodes()),
        jet(basis.make_jet()),
        scratch(basis.make_scratch()) {}

  Buffer from, to, jet, scratch;
  Buffer unweighted;  ///< A copy of the jet, for a form with mixed terms.
};

/// The stiffness matrices of the cells of one region: ∫ k G ∇Φᵢ·∇Φⱼ + m ΦᵢΦⱼ over the reference
/// cell, with the metric G = |J| J⁻¹J⁻ᵀ and the mass m = |J| c. Only k, G and m are stored.
class Term {
 public:
  Term(const NodalSpace& space, const Region& region, const Datum& conductivity,
       const Datum& reaction);

  /// Any other symmetric form. Signs are dropped from its mass alone.
  Term(const NodalSpace& space, const TabulatedForm& form);

  /// The same matrices as those of a `fine` term on a region of cells, from few points. A product
  /// of two shape functions has degree 2p, and so equals its interpolant of that degree. The data
  /// need therefore only be integrated against the Lagrange polynomials of the nodes of degree 2p.
  Term(const NodalSpace& space, const Region& region, const Term& fine);

  /// Whether a rule of so many points makes that worth while.
  [[nodiscard]] bool gains_by_condensing(const Element& element) const;

  [[nodiscard]] const ShapeTable& basis() const { return integral_.basis; }
  [[nodiscard]] bool negative() const { return negative_; }  ///< Whether m is, anywhere.

  /// Calls `work(index, batch, workspace)` for each batch, on all threads.
  template <class Work>
  void for_batches(const Work& work) const {
    integral_.batches.for_runs([&](int first, int last) {
      Workspace workspace(integral_.basis);
      for (int b = first; b < last; ++b) work(b, integral_.batches[b], workspace);
    });
  }

  /// w.to = (the matrix) w.from
  void multiply(int batch, Workspace& w, Signs signs) const { (this->*multiply_)(batch, w, signs); }

  /// A diagonal matrix that is no less than the matrix with its signs dropped: that one's diagonal,
  /// times the largest eigenvalue against it.
  [[nodiscard]] Buffer diagonal_bound(int batch, Workspace& w) const;

  /// Appends the cells within which k varies by more than this factor.
  void add_cells_of_contrast(double factor, std::vector<int>& cells) const;

 private:
  void store_metric(const Samples& samples, int batch);
  void condense(const Term& fine, const ShapeTable& lagrange, int batch);
  [[nodiscard]] Lanes mass(int batch, int q, Signs signs) const;
  [[nodiscard]] Buffer diagonal(int batch, Workspace& w) const;
  template <int dim>
  void weigh(int batch, int points, Lanes* jet, Signs signs) const;
  template <int dim>
  void multiply_mixed(int batch, Workspace& w, Signs signs) const;
  template <int dim, int n>
  void multiply_boxes(int batch, Workspace& w, Signs signs) const;
  template <int dim>
  void multiply_any(int batch, Workspace& w, Signs signs) const;
  template <int dim, int n>
  void multiply_unrolled(int batch, Workspace& w, Signs signs) const;

  using Multiply = void (Term::*)(int, Workspace&, Signs) const;
  [[nodiscard]] Multiply fastest() const;
  template <int dim>
  [[nodiscard]] Multiply fastest_in() const;

  /// Whether all cells are boxes with constant data, whose matrices are sums of Kronecker products.
  [[nodiscard]] bool separable() const;

  RegionIntegral integral_;
  ShapeTable::Parts parts_;
  PointField metric_, conductivity_, mass_, mixed_;
  PointField
      unsigned_mass_;  ///< Of a condensed term, whose weights have either sign whatever c is.
  Buffer contrasts_;   ///< The largest k over the least in each batch, if k varies.
  bool negative_ = false;
  std::vector<Kronecker> squares_ = integral_.basis.squares();
  Multiply multiply_ = nullptr;
};

}  // namespace ritzkit::dirichlet::fem
