#include <ritzkit/deterministic/fem/module/eigen/mesh_modes.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>

#include <map>

namespace ritzkit::dirichlet::fem {
namespace {

/// With a good shift and multigrid that works, a solve from random vectors takes a few tens of
/// iterations. Past the first number both are looked at again, and the second is the limit for all.
constexpr int mode_patience = 40, most_mode_iterations = 2000;

/// An estimate needs the fall of each eigenvalue to this share. Its tolerance lies below that of
/// the solve that it is compared with.
constexpr double estimate_share_of_fall = 1e-2, estimate_residual = 2e-8;
constexpr int most_estimate_iterations = 300;

LobpcgOptions options_for(const MeshedProblem& meshed) {
  return {.wanted = meshed.problem.eigenproblem->modes,
          .seed = static_cast<unsigned>(meshed.grid.ranks().index)};
}

/// A deep well makes σ so large that K + σM says little about the modes outside it. These get
/// multigrid for σ/10, σ/100, …, whichever is next above the size of their own eigenvalue.
class LesserShifts {
 public:
  /// No eigenvalue counts as smaller than the `spacing` at the top of the block.
  LesserShifts(const MeshedProblem& meshed, std::shared_ptr<const NodalSpace> space, double spacing)
      : meshed_(meshed), space_(std::move(space)), spacing_(spacing) {}

  /// Empty if σ itself suits the eigenvalue.
  [[nodiscard]] Pencil::Map preconditioner(double eigenvalue, double shift) {
    constexpr double most_decades = 8;  // More would leave too few digits in the residuals.
    const double ratio = shift / (std::abs(eigenvalue) + spacing_);
    if (!(ratio >= 10)) return nullptr;
    const double lesser =
        shift / std::pow(10, std::min(std::floor(std::log10(ratio)), most_decades));
    std::unique_ptr<ShiftedOperators>& operators = made_[lesser];
    if (!operators) operators = shifted_operators(meshed_, space_, lesser, Aim::round_off);
    return operators->pencil().precondition;
  }

 private:
  const MeshedProblem& meshed_;
  std::shared_ptr<const NodalSpace> space_;
  double spacing_;
  std::map<double, std::unique_ptr<ShiftedOperators>> made_;
};

/// LOBPCG with a shift that is large enough. The operators are kept if they have that shift.
EigenBlock iterate_modes(const MeshedProblem& meshed,
                         const std::shared_ptr<const NodalSpace>& space, const Matrix& start,
                         Shift& shift, Aim aim, const LobpcgOptions& options,
                         const std::stop_token& stop, MeshModes& modes,
                         LesserShifts* lesser = nullptr) {
  for (;; shift.raise()) {
    if (!modes.operators || modes.shift != shift.value()) {
      modes.operators.reset();
      modes.operators = shifted_operators(meshed, space, shift.value(), aim);
      modes.shift = shift.value();
      if (shift.needs_factors()) std::ignore = modes.operators->factorise();
    }
    Pencil pencil = modes.operators->pencil();
    pencil.precondition = [&stop, map = pencil.precondition](Vector& r, Vector& z) {
      if (stop.stop_requested()) throw Cancelled();
      map(r, z);
    };
    if (lesser) {
      pencil.precondition_near = [&](double shifted) {
        if (stop.stop_requested()) throw Cancelled();
        return lesser->preconditioner(shifted - modes.shift, modes.shift);
      };
    }
    EigenBlock block = lobpcg(pencil, options, start);
    if (block.outcome != EigenBlock::Outcome::indefinite) return block;
  }
}

/// Takes in the result of one run of the iteration.
void take(EigenBlock block, const NodalSpace& space, int wanted, MeshModes& modes) {
  modes.eigenvalues = block.values.array() - modes.shift;
  modes.vectors = std::move(block.vectors);
  for (Vector values; auto column : modes.vectors.colwise()) {
    space.distribute(values = column);
    column = values;
  }
  modes.wanted = std::min<Index>(wanted, block.values.size());
  modes.falls = block.falls;
  modes.converged = block.outcome == EigenBlock::Outcome::converged;
  modes.iterations += block.iterations;
  if (!modes.history.empty()) modes.history.pop_back();  // This run starts where that one ended.
  for (const double sum : block.history) {
    modes.history.push_back(sum - static_cast<double>(modes.wanted) * modes.shift);
  }
}

/// Entry (i, j) is the product in M of column i of `start` and mode j, for j below `count`.
Matrix overlaps(const NodalSpace& space, const Matrix& start, const MeshModes& modes, Index count) {
  const Pencil pencil = modes.operators->pencil();
  Matrix images(space.owned, count);
  for (Index j = 0; j < count; ++j) {
    Vector from = modes.vectors.col(j), to = zero_vector(space.size());
    pencil.mass(from, to);
    images.col(j) = to.head(space.owned);
  }
  Vector sums = inner(start.topRows(space.owned), images).reshaped();
  space.ranks.sum(sums);
  return sums.reshaped(start.cols(), count);
}

/// Each random vector can bring in one copy of an eigenvalue that the start lacks. If every one of
/// them has brought in a mode, there may be more.
bool may_lack_modes(const NodalSpace& space, const Matrix& start, const MeshModes& modes,
                    const LobpcgOptions& options) {
  const Index random = options.wanted + options.guards - start.cols();
  if (random == 0 || random >= modes.wanted) return false;
  const double new_modes =
      static_cast<double>(modes.wanted) - overlaps(space, start, modes, modes.wanted).squaredNorm();
  return std::round(new_modes) >= static_cast<double>(random);
}

}  // namespace

MeshModes solve_modes(const MeshedProblem& meshed, const std::shared_ptr<const NodalSpace>& space,
                      Matrix start, Shift& shift, std::optional<int> most_iterations,
                      const std::stop_token& stop) {
  constexpr int most_runs = 20;  // Each adjusts the shift or finds a mode; two or three are usual.
  const int most = most_iterations.value_or(most_mode_iterations);
  LobpcgOptions options = options_for(meshed);
  MeshModes modes;
  bool patient = false;
  std::optional<Shift> close;  // It serves this mesh alone.
  std::unique_ptr<LesserShifts> lesser;
  for (int run = 1;; ++run) {
    options.most_iterations = std::min(patient ? most : mode_patience, most - modes.iterations);
    options.seed += space->ranks.count;
    Shift& current = close ? *close : shift;
    take(iterate_modes(meshed, space, start, current, Aim::round_off, options, stop, modes,
                       lesser.get()),
         *space, options.wanted, modes);
    const bool lacks = may_lack_modes(*space, start, modes, options);
    const bool shifted = current.adjust(modes.eigenvalues);
    if (modes.converged && !lacks && !shifted) return modes;
    if (modes.iterations >= most || run == most_runs) {
      if (lacks) modes.converged = false;
      return modes;
    }
    if (!modes.converged && !shifted && modes.wanted > 0 && !std::exchange(patient, true)) {
      if (modes.operators->factorise()) close = shift.for_factors(modes.eigenvalues);
      const double spacing = modes.eigenvalues.maxCoeff() - modes.eigenvalues(modes.wanted - 1);
      lesser = std::make_unique<LesserShifts>(meshed, space, spacing);
    }
    start = modes.vectors.leftCols(lacks ? modes.wanted : modes.vectors.cols());
  }
}

std::optional<ModeGains> enrich_modes(const MeshedProblem& meshed,
                                      const std::shared_ptr<const NodalSpace>& space,
                                      const Matrix& vectors, const Array& sizes, int higher_degree,
                                      Shift shift, const std::stop_token& stop) {
  const auto higher = trial_space(meshed.problem, meshed.grid, higher_degree);
  const Interpolation interpolation(space, higher);
  Matrix same(higher->size(), vectors.cols());
  for (Index j = 0; j < same.cols(); ++j) {
    Vector from = vectors.col(j), to = zero_vector(higher->size());
    interpolation.apply(from, to);
    for (const int node : higher->fixed) to(node) = 0;
    same.col(j) = to;
  }

  LobpcgOptions options = options_for(meshed);
  options.guards = static_cast<int>(same.cols()) - options.wanted;
  options.tolerance = estimate_residual;
  options.share_of_fall = estimate_share_of_fall;
  options.most_iterations = most_estimate_iterations;
  MeshModes better;
  take(iterate_modes(meshed, higher, same, shift, Aim::estimate, options, stop, better), *higher,
       options.wanted, better);
  if (!better.converged || better.wanted < options.wanted) return std::nullopt;

  // The mesh does not follow the guards, so one of them may truly lie below a wanted mode.
  constexpr double most_left =
      2;  // Of its fall. A higher degree finds a third of an error or more.
  const Index wanted = better.wanted;
  ModeGains gains{better.falls.head(wanted), Vector::Zero(wanted),
                  Vector::Zero(space->cells->size())};
  Vector weights = gains.gaps.array() / sizes;
  for (Index j = wanted; j < better.eigenvalues.size(); ++j) {
    const double least = better.eigenvalues(j) - most_left * better.falls(j);
    const Vector undercuts = (better.eigenvalues.head(wanted).array() - least).max(0);
    if (undercuts.isZero(0)) continue;
    gains.undercuts = gains.undercuts.cwiseMax(undercuts);
    weights.conservativeResizeLike(Vector::Zero(j + 1));
    weights(j) = undercuts.maxCoeff() / most_left / sizes(wanted - 1);
  }

  // Modes of one eigenvalue mix freely, so the error of a mode is what lies outside all the old.
  const Index count = weights.size();
  const Matrix errors =
      better.vectors.leftCols(count) - product(same, overlaps(*higher, same, better, count));
  const auto add_scaled = [&](const Vector& shares, double total, Vector& to) {
    const double sum = space->ranks.sum(shares.sum());
    if (sum > 0) to += total / sum * shares;
  };
  Vector relative = gains.shares;
  for (Index j = 0; j < count; ++j) {
    add_scaled(better.operators->energies(errors.col(j)), weights(j), relative);
  }
  add_scaled(relative, gains.gaps.sum(), gains.shares);
  return gains;
}

}  // namespace ritzkit::dirichlet::fem
