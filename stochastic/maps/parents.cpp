#include <ritzkit/stochastic/maps/parents.hpp>

#include <algorithm>

namespace ritzkit::bayes {

Parents::Parents(const SparseNormal& normal)
    : coordinates_(normal.order.rbegin(), normal.order.rend()) {
  for (int column = size() - 1; column >= 0; --column) {
    for (SparseMatrix::ReverseInnerIterator entry(normal.factor, column); entry; --entry) {
      if (entry.row() > column) parents_.push_back(size() - 1 - static_cast<int>(entry.row()));
    }
    first_.push_back(links());
  }
}

Parents Parents::among_first(int rank) const {
  Parents fewer;
  fewer.coordinates_ = coordinates_;
  for (int k = 0; k < size(); ++k) {
    fewer.parents_.insert(fewer.parents_.end(), of(k).begin(),
                          std::ranges::lower_bound(of(k), rank));
    fewer.first_.push_back(fewer.links());
  }
  return fewer;
}

int Parents::most() const {
  std::size_t most = 0;
  for (int k = 0; k < size(); ++k) most = std::max(most, of(k).size());
  return static_cast<int>(most);
}

}  // namespace ritzkit::bayes
