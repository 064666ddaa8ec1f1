#include <ritzkit/common/study/command.hpp>
#include <ritzkit/deterministic/study/read.hpp>
#include <ritzkit/stochastic/ising/study/read.hpp>
#include <ritzkit/stochastic/study/read.hpp>

int main(int argc, char** argv) {
  return ritzkit::command(
      argc, argv, {ritzkit::dirichlet::kind(), ritzkit::bayes::kind(), ritzkit::ising::kind()},
      {
#include "examples.inc"
      });
}
