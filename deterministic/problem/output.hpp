#pragma once

#include <ritzkit/common/variational/functional.hpp>

#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// A number in an output that is neither an integral nor a point value.
struct OutputTerm {
  enum Kind { maximum, minimum, flux, eigenvalue } kind = maximum;
  std::string variable;    ///< What stands for it in the outer formula.
  Formula of;              ///< Whose extreme it is, in the coordinates and the jet.
  std::vector<int> parts;  ///< Of the boundary; for an extreme, none means the domain.
  int mode = 0;            ///< Which eigenvalue, from 0.
};

/// A functional of the solution, whose outer formula may also have the further `terms`.
struct PosedOutput {
  std::string name;
  Syntax syntax;
  Functional functional;
  std::vector<OutputTerm> terms;
};

}  // namespace ritzkit::dirichlet
