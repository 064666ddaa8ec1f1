#include <ritzkit/common/study/command.hpp>
#include <ritzkit/deterministic/study/kind.hpp>

int main(int argc, char** argv) {
  return ritzkit::command(argc, argv, {ritzkit::dirichlet::kind()},
                          {
#include "examples.inc"
                          });
}
