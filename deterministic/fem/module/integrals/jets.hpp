#pragma once

#include <ritzkit/deterministic/fem/module/integrals/integral.hpp>

/// Formulas that depend on finite element functions, at the points of a rule.
namespace ritzkit::dirichlet::fem {

/// Where an integral is taken: over cells, over sides of cells, or at a point.
struct Support {
  std::vector<Region> regions;
  bool pointwise = false;  ///< Whether the rules' weights count as they are, and not as volumes.
};

/// The nodal values of the functions that an integrand depends on, the hanging ones included.
struct Arguments {
  const Vector& u;
  const Vector* v = nullptr;
};

/// v, v_x, …: the jet of the second function, as `jet_variables` is that of the first.
[[nodiscard]] std::vector<std::string> second_jet_variables(int dimension);

/// Formulas compiled for the points of some cells.
struct JetProgram {
  JetProgram(std::vector<Formula> formulas, const Cells& cells);

  /// Its inputs are the point, the normal, the cell's centre, and the jets of u and v.
  Program program;
  std::vector<int> used;  ///< The inputs that it depends on, in ascending order.
};

/// What all threads share while they evaluate such a program in a region.
struct JetIntegral : RegionIntegral {
  JetIntegral(const NodalSpace& space, const Region& region, bool pointwise,
              const JetProgram& formulas, Arguments arguments);

  const NodalSpace& space;
  bool pointwise;
  const JetProgram& formulas;
  Arguments arguments;
  Points centres;  ///< Of all cells, if the mesh is fitted to jumps.
};

/// One thread's view of the points of one batch, with the values of the formulas there.
class JetSamples {
 public:
  explicit JetSamples(const JetIntegral& integral);

  void move_to(Batch batch);

  [[nodiscard]] const Lanes& formula(int k, int q) const { return outputs_[k * points_ + q]; }

  /// As in Samples, but 1 for a value at a point.
  [[nodiscard]] Lanes scale(int q) const {
    return integral_.pointwise ? Lanes(1) : geometry_.scale(q);
  }
  [[nodiscard]] Lanes dx(int q) const { return scale(q) * integral_.weights(q); }
  [[nodiscard]] const Lanes* inverse(int q) const { return geometry_.inverse(q); }

  /// The formulas from k on are a vector b. This is b·∇ξₐ, its component in the reference cell.
  [[nodiscard]] Lanes along_axis(int a, int k, int q) const {
    Lanes sum = 0;
    for (int i = 0; i < dimension_; ++i) sum += inverse(q)[a * dimension_ + i] * formula(k + i, q);
    return sum;
  }

 private:
  void set_centres(Batch batch);
  void set_jet(Batch batch, const Vector& values, Lanes* inputs);
  [[nodiscard]] const Lanes* input(int i) const;

  const JetIntegral& integral_;
  int dimension_, points_;
  Samples geometry_;
  Buffer nodal_, jet_, scratch_, inputs_, outputs_;
  Evaluator evaluator_;
};

}  // namespace ritzkit::dirichlet::fem
