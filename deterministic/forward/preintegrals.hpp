#pragma once

#include <ritzkit/deterministic/forward/stage.hpp>

#include <vector>

namespace ritzkit::forward {

/// Sums Σ mᵢⱼ xᵢ xⱼ with fixed numbers m: integrals that are done once for all θ, such as
/// ∫ ∇u·∇v over one tile. In a linear one, xᵢ is the slot that holds 1.
class Preintegrals final : public Stage {
 public:
  /// Linear in θ; or in A; or in V, and perhaps in A too.
  enum class Of { parameters, solution, test };
  explicit Preintegrals(Of of) : Stage(of == Of::test), of_(of) {}

  /// The `row` is a slot of V, or that of 1. Entries at one position are added up.
  struct Entry {
    int row = 0, column = 0;
    double value = 0;
  };
  void add(int target, std::vector<Entry> entries);

  [[nodiscard]] bool empty() const { return sums_.empty(); }
  [[nodiscard]] std::size_t entries() const { return columns_.size(); }

  void values(Workspace& work) const override;
  void tangents(Workspace& work) const override;
  void adjoints(Workspace& work, Reach reach) const override;
  void seconds(Workspace& work, Reach reach) const override;
  [[nodiscard]] double operations() const override { return static_cast<double>(entries()); }

  void list_positions(const Layout& layout, std::vector<Position>& positions) const override;
  void find_places(const Layout& layout, const Sparsity& sparsity) override;
  void assemble(Workspace& work, std::span<Lanes> matrix) const override;

 private:
  struct Row {
    int slot = 0, begin = 0, end = 0;
  };
  struct Sum {
    int target = 0, begin = 0, end = 0;  ///< Its rows.
  };
  struct Share {  ///< Of an entry of the matrix.
    int place = 0, target = 0;
    double value = 0;
  };

  [[nodiscard]] std::span<const Row> rows(const Sum& each) const {
    return std::span(rows_).subspan(each.begin, each.end - each.begin);
  }
  [[nodiscard]] Lanes times(const Row& row, const Workspace::Plane& x) const;  ///< Σⱼ mᵢⱼ xⱼ
  void spread(const Row& row, const Lanes& factor,
              Workspace::Plane& x) const;  ///< xⱼ += mᵢⱼ factor

  /// Calls `visit(position, target, value)` for each entry between free coefficients.
  template <class Visit>
  void for_matrix_entries(const Layout& layout, const Visit& visit) const;

  Of of_;
  std::vector<Sum> sums_;
  std::vector<Row> rows_;
  std::vector<int> columns_;
  std::vector<double> numbers_;
  std::vector<Share> shares_;
};

}  // namespace ritzkit::forward
