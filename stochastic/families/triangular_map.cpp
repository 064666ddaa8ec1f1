#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/families/triangular_map.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

int total(const std::vector<int>& exponents) {
  return std::accumulate(exponents.begin(), exponents.end(), 0);
}

Points plain_factors(const Array& z, int degree) { return hermite(z, degree).values; }

/// ψ₀ = 1, ψ₁ = z, and then Hermite polynomials of a bounded function of z, so that exp h cannot
/// explode in the tails.
Points tame_factors(const Array& z, int degree) {
  Points psi = hermite(z * (1 + z.square() / 25).rsqrt(), degree).values;
  if (degree > 0) psi.col(1) = z;
  return psi;
}

Matrix products(const Points& z, std::span<const std::vector<int>> terms,
                Points (*factors)(const Array&, int)) {
  Matrix table = Matrix::Ones(z.rows(), std::ssize(terms));
  const int degree = total(terms.back());
  for (Index j = 0; j + 1 < z.cols() && degree > 0; ++j) {
    const Points factor = factors(z.col(j), degree);
    for (Index t = 0; t < table.cols(); ++t) {
      if (terms[t][j] > 0) table.col(t).array() *= factor.col(terms[t][j]);
    }
  }
  return table;
}

class TransportDensity : public MappedDensity {
 public:
  TransportDensity(std::shared_ptr<const Model> model, TriangularMap map, Vector coefficients)
      : MappedDensity(std::move(model)),
        map_(std::move(map)),
        coefficients_(std::move(coefficients)) {}

  [[nodiscard]] Image image(const Points& z) const override {
    Image image{Points(z.rows(), z.cols()), Array(z.rows())};
    for_chunks(z.rows(), 2048, [&](Index begin, Index end) {
      const MapAtPoints at(map_, z.middleRows(begin, end - begin));
      const MapAtPoints::Pieces exponents = at.exponents(coefficients_);
      image.points.middleRows(begin, end - begin) = at.points(coefficients_, at.pieces(exponents));
      image.log_density.segment(begin, end - begin) = at.log_density(exponents);
    });
    return image;
  }

  /// uⱼ rises with zⱼ and does not depend on later ones, so bisection finds each zⱼ in turn.
  [[nodiscard]] Array log_density(const Points& u) const override {
    constexpr double reach = 12;                  // In z: beyond it the density is below e⁻⁷².
    constexpr double resolution = 1e-10;          // In z, which gives ln q to nine digits.
    constexpr double at_the_end = 0.999 * reach;  // The bisection found no root.
    Points z = Points::Zero(u.rows(), u.cols());
    for (Index j = 0; j < u.cols(); ++j) {
      for (double step = reach / 2; step > resolution; step /= 2) {
        z.col(j) +=
            (image(z).points.col(j) < u.col(j)).select(Array::Constant(u.rows(), step), -step);
      }
    }
    return (z.abs().rowwise().maxCoeff() < at_the_end).select(image(z).log_density, -infinity);
  }

 private:
  TriangularMap map_;
  Vector coefficients_;
};

}  // namespace

TriangularMap::TriangularMap(Normal frame, int degree)
    : frame_(std::move(frame)), spread_(frame_.root), degree_(degree) {
  const int d = dimension();
  terms_ = d == 1 ? std::vector<std::vector<int>>{{}} : total_degree(d - 1, degree);
  for (int p = 0; p <= degree; ++p) {
    terms_up_to_.push_back(
        std::ranges::count_if(terms_, [p](const auto& e) { return total(e) <= p; }));
  }
  for (int p = 1; p <= degree; ++p) {
    for (int term = 0; term < terms_up_to_[p]; ++term) {
      const std::vector<int>& e = terms_[term];
      const int own = total(e);
      // A term serves the components after the last variable in it.
      const auto last = std::find_if(e.rbegin(), e.rend(), [](int k) { return k > 0; });
      for (int j = static_cast<int>(e.rend() - last); j < d; ++j) {
        if (std::max(own, 1) == p) slots_.push_back({-1, term, j});
        if (own < p) slots_.push_back({p - 1 - own, term, j});
      }
    }
  }
}

TriangularMap TriangularMap::diagonal(Normal frame) {
  TriangularMap map(std::move(frame), 1);
  map.spread_ = map.frame_.conditional_sd().matrix().asDiagonal();
  map.terms_.resize(1);
  map.terms_up_to_ = {1, 1};
  std::erase_if(map.slots_, [](const Slot& slot) { return slot.term > 0; });
  return map;
}

double TriangularMap::count(int dimension, int degree) {
  double choose = 1;  // C(dimension + degree + 1, degree + 1)
  for (int k = 1; k <= degree + 1; ++k) choose *= static_cast<double>(dimension + k) / k;
  return std::round(choose) - 1;
}

std::vector<Matrix> TriangularMap::unpack(const Vector& coefficients) const {
  std::vector<Matrix> parts;
  for (int p = degree_; p >= 0; --p) parts.push_back(Matrix::Zero(terms_up_to_[p], dimension()));
  for (Index i = 0; const Slot& slot : slots_) {
    parts[slot.power + 1](slot.term, slot.component) = coefficients(i++);
  }
  return parts;
}

Normal TriangularMap::normal(const Vector& coefficients) const {
  const std::vector<Matrix> parts = unpack(coefficients);
  Matrix linear = Matrix::Zero(dimension(), dimension());
  for (Index term = 1; term < parts[0].rows(); ++term) {
    linear.col(std::ranges::find(terms_[term], 1) - terms_[term].begin()) =
        parts[0].row(term).transpose();
  }
  return {
      frame_.mean + product(frame_.root, parts[0].row(0).transpose()),
      product(frame_.root, linear) + spread_ * parts[1].row(0).array().exp().matrix().asDiagonal()};
}

Vector TriangularMap::coefficients(const Normal& normal) const {
  const Points mean = frame_.whiten(normal.mean.transpose());
  const bool independent = terms_.size() == 1;
  const Matrix root = solve_lower(
      spread_, independent ? Matrix(normal.conditional_sd().matrix().asDiagonal()) : normal.root);
  Vector result(size());
  for (Index i = 0; const auto& [power, term, j] : slots_) {
    const Index variable = std::ranges::find(terms_[term], 1) - terms_[term].begin();
    if (power == 0) {
      result(i++) = std::log(root(j, j));
    } else {
      result(i++) = term == 0 ? mean(j) : root(j, variable);
    }
  }
  return result;
}

std::shared_ptr<const MappedDensity> TriangularMap::density(std::shared_ptr<const Model> model,
                                                            const Vector& coefficients) const {
  if (degree_ == 1) return std::make_shared<NormalDensity>(std::move(model), normal(coefficients));
  return std::make_shared<TransportDensity>(std::move(model), *this, coefficients);
}

MapAtPoints::MapAtPoints(const TriangularMap& map, const Points& z)
    : map_(map),
      z_(z),
      along_(gauss_legendre(map.degree_ == 1 ? 1 : 4 + 2 * map.degree_, 0, 1)),
      a_terms_(products(z, map.terms_, plain_factors)),
      h_terms_(products(z, std::span(map.terms_).first(map.terms_up_to_[map.degree_ - 1]),
                        tame_factors)),
      psi_(map.degree_ - 1, Pieces(along_.size() + 1)) {
  for (Index r = 0; r <= along_.size() && !psi_.empty(); ++r) {
    const double s = r < along_.size() ? along_.points(r) : 1;
    const Points factors = tame_factors(s * z.reshaped(), map.degree_ - 1);
    for (Index k = 1; k < map.degree_; ++k) {
      psi_[k - 1][r] = Points::Map(factors.col(k).data(), z.rows(), z.cols());
    }
  }
}

MapAtPoints::Pieces MapAtPoints::exponents(const Vector& coefficients) const {
  const std::vector<Matrix> parts = map_.unpack(coefficients);
  const auto factor = [&](int power) -> Points {
    return product(h_terms_.leftCols(parts[power + 1].rows()), parts[power + 1]);
  };
  Pieces h(along_.size() + 1, factor(0));
  for (int k = 1; k < map_.degree_; ++k) {
    const Points c = factor(k);
    for (std::size_t r = 0; r < h.size(); ++r) h[r] += c * psi_[k - 1][r];
  }
  return h;
}

MapAtPoints::Pieces MapAtPoints::pieces(const Pieces& exponents) const {
  Pieces result;
  for (Index r = 0; r < along_.size(); ++r)
    result.push_back(along_.weights(r) * z_ * exponents[r].exp());
  return result;
}

Points MapAtPoints::displacement(const Vector& coefficients, const Pieces& pieces) const {
  Points integral = pieces[0];
  for (std::size_t r = 1; r < pieces.size(); ++r) integral += pieces[r];
  return product(a_terms_, product(map_.unpack(coefficients)[0], map_.frame_.root.transpose())) +
         product(integral.matrix(), map_.spread_.transpose());
}

Points MapAtPoints::points(const Vector& coefficients, const Pieces& pieces) const {
  return displacement(coefficients, pieces).rowwise() + map_.frame_.mean.transpose().array();
}

Array MapAtPoints::log_density(const Pieces& exponents) const {
  return standard_log_density(z_) - exponents.back().rowwise().sum() -
         map_.spread_.diagonal().array().log().sum();
}

Points MapAtPoints::pull_to_pieces(const Points& in_u) const {
  return product(in_u.matrix(), map_.spread_);
}

Vector MapAtPoints::pull(const Points& in_u, const Pieces& in_exponents) const {
  std::vector<Matrix> parts{product(inner(a_terms_, in_u.matrix()), map_.frame_.root)};
  for (int k = 0; k < map_.degree_; ++k) {
    Points sum = Points::Zero(z_.rows(), z_.cols());
    for (std::size_t r = 0; r < in_exponents.size(); ++r) {
      if (k == 0) {
        sum += in_exponents[r];
      } else {
        sum += in_exponents[r] * psi_[k - 1][r];
      }
    }
    parts.push_back(
        inner(h_terms_.leftCols(map_.terms_up_to_[map_.degree_ - 1 - k]), sum.matrix()));
  }
  Vector result(map_.size());
  for (Index i = 0; const auto& [power, term, j] : map_.slots_)
    result(i++) = parts[power + 1](term, j);
  return result;
}

}  // namespace ritzkit::bayes
