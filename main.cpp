#include <ritzkit/common/study/command.hpp>
#include <ritzkit/deterministic/study/kind.hpp>
#include <ritzkit/stochastic/ising/study/kind.hpp>
#include <ritzkit/stochastic/study/kind.hpp>

int main(int argc, char** argv) {
  return ritzkit::command(
      argc, argv, {ritzkit::dirichlet::kind(), ritzkit::bayes::kind(), ritzkit::ising::kind()},
      {
#include "examples.inc"
      });
}
