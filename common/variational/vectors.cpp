#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/common/variational/vectors.hpp>

namespace ritzkit {
namespace {

const std::vector<std::string> unit_vectors{"e→x", "e→y", "e→z"};

}  // namespace

Formula vector_formula(const std::vector<Formula>& components) {
  Formula sum;
  for (std::size_t a = 0; a < components.size(); ++a) {
    sum = sum + components[a] * Formula::variable(unit_vectors[a]);
  }
  return sum;
}

bool has_vector(const Formula& f) { return depends_on(f, unit_vectors); }

std::optional<std::vector<Formula>> vector_components(const Formula& f, int dimension) {
  std::map<std::string, Formula> none;
  for (const std::string& name : unit_vectors) none[name] = 0;
  if (degree_in(f, unit_vectors) > 1 || !substitute(f, none).is(0)) return std::nullopt;
  return gradient(f, {unit_vectors.begin(), unit_vectors.begin() + dimension});
}

Formula with_scalar_products(const Formula& f, int dimension) {
  if (!has_vector(f)) return f;
  return rewrite(f, [&](const Formula&, const Formula& node) {
    const bool square = node.op() == Op::power && node.arguments()[1].is(2);
    if ((!square && node.op() != Op::multiply) || !has_vector(node)) return node;
    const auto a = vector_components(node.arguments()[0], dimension);
    const auto b = square ? a : vector_components(node.arguments()[1], dimension);
    if (!a || !b) return node;
    Formula sum;
    for (int axis = 0; axis < dimension; ++axis) sum = sum + (*a)[axis] * (*b)[axis];
    return sum;
  });
}

}  // namespace ritzkit
