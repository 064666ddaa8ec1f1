#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/discrete.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

constexpr Index points_per_block = 512;
constexpr Index blocks_per_thread = 8;  ///< Fewer do not pay for starting one.

}  // namespace

Points DiscreteFunctional::Block::inputs(const Points& jet) const {
  Points all(points.rows(), points.cols() + normals.cols() + jet.cols());
  all.leftCols(points.cols()) = points;
  all.middleCols(points.cols(), normals.cols()) = normals;
  all.rightCols(jet.cols()) = jet;
  return all;
}

DiscreteFunctional::DiscreteFunctional(const Functional& functional, const DomainRule& rule)
    : terms_(functional.terms()), outer_(functional) {
  const int d = functional.dimension;
  const std::vector<std::string> jet = functional.jet();
  int index = 0;
  const auto next_term = [&](const Formula& integrand, bool on_boundary) {
    return Term{index++,
                std::make_shared<Integrand>(integrand, position_variables(d, on_boundary), jet)};
  };
  std::map<std::optional<int>, std::vector<Term>> by_part;
  for (const Integral& integral : functional.integrals) {
    by_part[integral.part].push_back(next_term(integral.integrand, integral.part.has_value()));
  }
  for (const auto& [part, terms] : by_part) {
    if (part) {
      add(rule.parts.at(*part), d, terms);
    } else {
      add(rule.inside, d, terms, rule.blocks);
    }
  }
  for (const PointValue& point : functional.points) {
    add({Points::Map(point.at.data(), 1, d), Array::Ones(1)}, d,
        {next_term(Formula::variable(jet[point.component]), false)});
  }
}

void DiscreteFunctional::add(const Rule& rule, int dimension, const std::vector<Term>& terms,
                             const std::vector<Index>& sizes) {
  for (Index first = 0, b = 0; first < rule.size(); ++b) {
    const Index n = sizes.empty() ? std::min(points_per_block, rule.size() - first) : sizes[b];
    const Points rows = rule.points.middleRows(first, n);
    blocks_.push_back({rows.leftCols(dimension), rows.rightCols(rows.cols() - dimension),
                       rule.weights.segment(first, n), terms});
    first += n;
  }
}

Evaluation DiscreteFunctional::operator()(const std::function<Points(Index)>& jet) const {
  const auto sum_blocks = [&](Index begin, Index end) {
    Matrix sums = Matrix::Zero(terms_, 2);  // Each term, and its magnitude.
    for (Index b = begin; b < end; ++b) {
      const Block& block = blocks_[b];
      const Points inputs = block.inputs(jet(b));
      for (const auto& [k, integrand] : block.terms) {
        const Points values = integrand->with_magnitude()(inputs);
        for (const int j : {0, 1}) sums(k, j) += (block.weights * values.col(j)).sum();
      }
    }
    return sums;
  };
  const auto sums = sum_chunks<Matrix>(std::ssize(blocks_), blocks_per_thread, sum_blocks);
  Evaluation found{outer_(sums.col(0))};
  found.magnitude =
      std::max(std::abs(found.outer.value), found.outer.gradient.cwiseAbs().dot(sums.col(1)));
  return found;
}

Index DiscreteFunctional::points() const {
  Index count = 0;
  for (const Block& block : blocks_) count += block.weights.size();
  return count;
}

}  // namespace ritzkit
