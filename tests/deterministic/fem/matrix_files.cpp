// The matrices as a study shows and writes them.

#include <ritzkit/common/core/files.hpp>
#include <ritzkit/deterministic/study/matrices.hpp>

#include "support.hpp"

#include <iterator>
#include <sstream>

namespace ritzkit::dirichlet {
namespace {

// Three sines are orthogonal in energy if k is constant, and here it is not.
TEST(MatrixFiles, TheElementsMatrixIsTridiagonalWhereRitzsIsFull) {
  const Problem problem{.domain = interval, .conductivity = "exp(x)", .source = 1};
  Section section;
  add_sparsity_figure(solve(problem, {Ritz{.terms = {3}, .basis = "sine"}, Fem{{1}, {3}}}),
                      section);
  const std::vector<Panel>& panels = section.figures.at(0).panels;
  EXPECT_EQ(panels.at(0).curves.at(0).x.size(), 3 * 3);
  const Curve& dots = panels.at(1).curves.at(0);
  EXPECT_EQ(dots.x.size(), 7 + 2 * 6);
  EXPECT_LE((dots.x + dots.y).abs().maxCoeff(), 1);
}

TEST(MatrixFiles, TheyHoldTheLowerTriangleAndTheLoad) {
  Section section;
  add_matrix_files(solve({.domain = interval, .source = 1}, {Fem{{1}, {2}}}), section);
  ASSERT_EQ(section.attachments.size(), 2U);
  const TemporaryFolder folder;
  const auto expect_file = [&](const Attachment& file, const std::string& header,
                               const std::vector<double>& numbers) {
    file.write(folder.path() / file.name);
    std::istringstream text(read_text(folder.path() / file.name, 1000)->text);
    std::string first;
    std::getline(text, first);
    EXPECT_EQ(first, "%%MatrixMarket matrix " + header);
    EXPECT_THAT(std::vector(std::istream_iterator<double>(text), {}),
                ::testing::Pointwise(::testing::DoubleNear(1e-13), numbers));
  };
  EXPECT_EQ(section.attachments[0].name, "fields/fem-1-K.mtx");
  expect_file(section.attachments[0], "coordinate real symmetric",
              {3, 3, 5, 1, 1, 8, 2, 1, -4, 2, 2, 8, 3, 2, -4, 3, 3, 8});
  expect_file(section.attachments[1], "array real general", {3, 1, 0.25, 0.25, 0.25});
}

}  // namespace
}  // namespace ritzkit::dirichlet
