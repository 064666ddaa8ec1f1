#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/domain/features.hpp>

#include <vector>

/// Quadrature over a domain and its boundary, for every domain but a mesh.
namespace ritzkit::dirichlet {

/// A point of a plane boundary at which an integrand is not smooth.
struct Singularity {
  Complex at;
  bool power = true;  ///< It has fractional powers of r; otherwise it is smooth in r and θ.
};

/// What a rule has to resolve.
struct Resolution {
  int points = 8;                 ///< Gauss points across the domain.
  std::vector<Formula> switches;  ///< The integrand may jump where one of these changes its sign.
  std::vector<Singularity> singularities;
  bool graded = false;  ///< It may be singular anywhere on the boundary.
  Features features;
  double most_pieces = 4096;  ///< Into which those may cut the domain: about a million points.
};

/// The rule on a piece of the domain or of its boundary.
struct Piece {
  Rule rule;
  std::vector<Rule> axes;  ///< Its factors, if it is a product of rules along the coordinates.
  Points normals;          ///< Outward, on the boundary.
  int part = 0;
  bool complete = true;  ///< Whether it follows all the features.
};

[[nodiscard]] std::vector<Piece> interior_rule(const Domain& domain, const Resolution& resolution);
[[nodiscard]] std::vector<Piece> boundary_rule(const Domain& domain, const Resolution& resolution);

}  // namespace ritzkit::dirichlet
