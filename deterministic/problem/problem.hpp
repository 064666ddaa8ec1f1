#pragma once

#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/domain/features.hpp>
#include <ritzkit/deterministic/problem/output.hpp>
#include <ritzkit/deterministic/problem/stated.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// φ = value on an essential part; k ∂φ/∂n + transfer · φ = value on a natural one, n outward.
/// On a natural part the formulas may also use the normal's components nx, ny, nz, which is how
/// a manufactured flux is written.
struct Condition {
  Formula value;
  bool natural = false;
  Formula transfer;

  bool supported = false;  ///< Of a beam or a plate: φ = value, and the slope is free.
  bool clamped = false;    ///< Likewise, with no slope across the boundary.
  bool periodic = false;   ///< A side of a box that is joined to the opposite one. It is natural.
};

struct PointLoad {
  double at = 0;
  double value = 0;
};

/// The like in the plane or in space: value · δ(x − at) is added to the source.
struct PointSource {
  std::vector<double> at;
  double value = 0;
};

/// Either of those, with parameters in its place or its value.
struct VariableLoad {
  std::vector<Formula> at;
  Formula value;
};

/// A number to report for each row, such as {"J", "integral(2*phi)"}.
struct Output {
  std::string name;
  Text formula;
};

/// A line along which the solution is plotted and tabulated.
struct Cut {
  std::vector<double> from, to;
};

/// −∇·(k∇φ) + cφ = f, whose solution minimises
///
///     F[φ] = ∫ k|∇φ|² + cφ² − 2fφ  +  ∫ aφ² − 2hφ over the natural parts.
///
/// Or else any `functional`. Formulas are in x, y, z. Any consistent units will do.
struct Problem {
  Domain domain;
  Formula conductivity = 1;       ///< k
  Formula reaction = 0;           ///< c
  std::optional<Formula> source;  ///< f; by default 0, or manufactured.
  std::vector<PointLoad> loads;   ///< In one dimension.

  /// F itself, in place of the four above: "integral(sqrt(1 + u_x^2 + u_y^2))". The language is in
  /// common/variational/language.hpp. A natural part is then free, and has no data.
  std::optional<Text> functional;
  std::string unknown;  ///< By default the name that has derivatives, or else "phi".
  Scope definitions;    ///< Further names for `functional` and `conditions`.

  /// In one dimension, in place of `boundary`: "u(0) = 0", "u'(1) = 2". An end with none is free.
  std::vector<Text> conditions;

  /// By the name of the part, with "rest" for all others; by default φ = 0, or manufactured.
  std::map<std::string, Condition> boundary;

  std::optional<Formula> exact;
  bool manufactured = false;  ///< Derive a missing source or boundary from `exact`.
  std::vector<std::vector<double>> probes;

  Location location;
  /// Where a study has "boundary", "boundary.xmin", "probes.0", "loads.0" and the like.
  std::map<std::string, Location> places;

  /// Whether named methods may be checked by adaptive elements. If not, a gap that needs that
  /// check is left out.
  bool reference = true;

  /// As the exercise sets it, in place of the keys or the functional: "x^2*y'' + x*y' - y = 2*x^2".
  std::optional<Text> equation;
  std::vector<PointSource> point_sources;

  /// How many of the lowest eigenvalues of −∇·(k∇φ) + cφ = λρφ, of a `functional` that is a
  /// quotient of quadratics, or of an `equation` in which the name `eigenvalue` stands for λ.
  std::optional<int> modes;
  std::string eigenvalue;
  std::optional<Formula> density;  ///< ρ; by default 1.

  std::vector<Output> outputs;
  std::vector<Cut> cuts;

  std::vector<VariableLoad> variable_loads;  ///< Only in a problem with parameters.
};

/// Far more than a course asks for. The work of a block of modes grows with its square.
inline constexpr int most_modes = 200;

/// The lowest stationary values λ of F[φ] / M[φ], where F is the problem's own quadratic form.
struct Eigenproblem {
  int modes = 1;
  Formula density = 1;             ///< M = ∫ ρφ²,
  std::optional<Functional> mass;  ///< unless this gives M, as a weighted sum of its terms.
};

/// An essential condition of a beam: the deflection or the slope at a point.
struct Restraint {
  double at = 0;
  int derivative = 0;  ///< 0 or 1
  double value = 0;
};

/// A problem that has passed its checks, with nothing left to defaults. Every method takes this.
struct PosedProblem {
  PosedProblem() = default;  ///< Not an aggregate, so that `solve({.domain = …})` means a Problem.

  Domain domain;

  /// F, unless it is the Dirichlet integral. If it is given, k is 1, c and f are 0, there are no
  /// loads, and the natural conditions have no data: none of these means anything.
  std::optional<Functional> functional;

  Formula conductivity, reaction, source;
  std::vector<PointLoad> loads;
  std::vector<Condition> conditions;  ///< One for each of `parts(domain)`.
  std::optional<Formula> exact;
  Points probes;                 ///< n × dimension
  bool infinite_energy = false;  ///< The boundary data jump.
  Features features;
  double offset = 0;  ///< A constant in F: typed, or from a transfer so large that it prescribes φ.
  bool reference = true;
  Location location;
  bool indefinite = false;         ///< c or a is negative somewhere, so F may have no minimum.
  std::vector<std::string> notes;  ///< What the user should know about the problem.

  std::optional<Eigenproblem> eigenproblem;
  std::vector<Restraint> restraints;  ///< All essential conditions of a beam, its ends' too.
  std::vector<PointSource> point_sources;
  bool floating = false;       ///< Only fluxes are given, and φ is taken with mean zero.
  bool has_functional = true;  ///< If not, only `equation` and the conditions mean anything.

  std::vector<PosedOutput> outputs;
  std::vector<Cut> cuts;

  /// Whether it is a beam or a plate, whose functional has second derivatives.
  [[nodiscard]] bool fourth_order() const { return functional && functional->order == 2; }

  // How the user stated it.
  std::string unknown = "phi";
  std::optional<TypedFunctional> typed;
  std::optional<Equation> equation;
  std::vector<EndCondition> stated;
};

/// Where a study has this key, or else the problem.
[[nodiscard]] Location place(const Problem& problem, const std::string& key);

/// The index of a part, by its name or, on a mesh, by its physical number.
[[nodiscard]] std::optional<int> find_part(const Domain& domain, const std::string& name);

/// The data whose narrow features a rule has to follow.
[[nodiscard]] std::vector<DomainDatum> data_of(const PosedProblem& problem);

/// The inputs of a formula on a natural part: the coordinates, then the normal's components.
[[nodiscard]] std::vector<std::string> boundary_variables(const Domain& domain);

/// The functions whose zeros are where k, c, f or the data of a functional may jump or kink.
[[nodiscard]] std::vector<Formula> interfaces(const PosedProblem& problem);

/// In one dimension: the ends, and between them the point terms and the jumps of the data,
/// ascending.
[[nodiscard]] std::vector<double> break_points(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
