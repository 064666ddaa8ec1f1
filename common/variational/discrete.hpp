#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/variational/functional.hpp>

#include <functional>
#include <map>
#include <vector>

namespace ritzkit {

/// Quadrature on a domain, and on the parts of its boundary that a functional names.
struct DomainRule {
  Rule inside;
  std::map<int, Rule> parts;  ///< Each point has its coordinates, and then the outward normal.

  /// If given, how many of the points inside go to each block in turn: those of one cell, say.
  std::vector<Index> blocks = {};
};

/// F for one function u.
struct Evaluation {
  Expansion outer;       ///< F, and its derivatives by the terms.
  double magnitude = 0;  ///< Of all that is added up in F, which sets its round-off.
};

/// A functional with its integrals replaced by sums. A point value is a sum too, over one point.
class DiscreteFunctional {
 public:
  struct Term {
    int index = 0;  ///< In the outer formula.
    std::shared_ptr<const Integrand> integrand;
  };

  /// Points at which some terms are summed. There are few enough to work on in the cache.
  struct Block {
    Points points;
    Points normals;  ///< On a part of the boundary.
    Array weights;
    std::vector<Term> terms;

    /// What an integrand takes, for a function with this jet at the points.
    [[nodiscard]] Points inputs(const Points& jet) const;
  };

  DiscreteFunctional(const Functional& functional, const DomainRule& rule);

  /// `jet(b)` is u at the points of block b. Threads call it at once, for different blocks.
  [[nodiscard]] Evaluation operator()(const std::function<Points(Index b)>& jet) const;

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] Index points() const;
  [[nodiscard]] int terms() const { return terms_; }

 private:
  void add(const Rule& rule, int dimension, const std::vector<Term>& terms,
           const std::vector<Index>& sizes = {});

  int terms_;
  OuterFormula outer_;
  std::vector<Block> blocks_;
};

}  // namespace ritzkit
