#include <ritzkit/deterministic/checks/checks.hpp>

#include <Eigen/Geometry>
#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// From this Biot number aL/k on, φ differs from h/a by less than round-off would change it.
constexpr double prescribing_biot_number = 1e9;

/// The centres of a mesh's edges, or of triangles that fill its faces, weighted by their sizes.
Rule midpoint_rule(const Mesh& mesh, int part) {
  std::vector<Rule> pieces;
  for (const Mesh::Face& face : mesh.boundary) {
    if (face.part != part) continue;
    const Points corners = mesh.nodes(face.nodes, Eigen::all);
    const auto side = [&](Index to) -> Eigen::Vector3d {
      return Extent::of(corners.row(to)).from - Extent::of(corners.row(0)).from;
    };
    if (corners.rows() == 2)
      pieces.push_back({corners.colwise().mean(), Array::Constant(1, side(1).norm())});
    for (Index i = 2; i < corners.rows(); ++i) {
      const double area = side(i - 1).cross(side(i)).norm() / 2;
      pieces.push_back(
          {(corners.row(0) + corners.row(i - 1) + corners.row(i)) / 3, Array::Constant(1, area)});
    }
  }
  return join(pieces);
}

double integral_over(const PosedProblem& problem, const Samples& samples, int part,
                     const Formula& f) {
  const auto sum = [&](const Rule& rule) {
    return (rule.weights * evaluate(f, problem.domain, rule.points)).sum();
  };
  if (const auto* mesh = std::get_if<Mesh>(&problem.domain)) return sum(midpoint_rule(*mesh, part));
  double total = 0;
  for (const Piece& piece : samples.boundary) {
    if (piece.part == part) total += sum(piece.rule);
  }
  return total;
}

bool uses_normal(const Formula& f) {
  return std::ranges::any_of(variables(f), [](const std::string& name) { return name[0] == 'n'; });
}

}  // namespace

bool prescribe_penalties(PosedProblem& problem, const Samples& samples) {
  const auto transfers = [](const Condition& c) { return c.natural && !c.transfer.is(0); };
  if (std::ranges::none_of(problem.conditions, transfers)) return false;
  const double k = evaluate(problem.conductivity, problem.domain, samples.interior).maxCoeff();
  const double c = evaluate(problem.reaction, problem.domain, samples.interior).abs().maxCoeff();
  double thinnest = HUGE_VAL;
  for (const auto& [from, to] : bounds(problem.domain).axes)
    thinnest = std::min(thinnest, to - from);
  const double conductance = k / thinnest + std::sqrt(k * c);

  std::vector<double> least(problem.conditions.size(), NAN);
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    if (!transfers(condition) || uses_normal(condition.value / condition.transfer)) continue;
    const Array a = evaluate(condition.transfer, problem.domain, with_normals(piece));
    least[piece.part] = std::fmin(least[piece.part], a.minCoeff());
  }
  bool any = false;
  for (int part = 0; part < std::ssize(least); ++part) {
    if (!(least[part] >= prescribing_biot_number * conductance)) continue;
    Condition& condition = problem.conditions[part];
    const Formula value = condition.value / condition.transfer;
    problem.offset -= integral_over(problem, samples, part, value * condition.value);  // aφ² − 2hφ
    condition = {value};
    problem.notes.push_back(fmt::format(
        "The transfer on {} is so large that φ = flux / transfer there to nine digits, so that "
        "value is prescribed.",
        parts(problem.domain)[part]));
    any = true;
  }
  return any;
}

}  // namespace ritzkit::dirichlet
