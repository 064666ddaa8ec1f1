#include <ritzkit/common/study/command.hpp>

#include "built_in.hpp"

int main(int argc, char** argv) {
  return ritzkit::command(argc, argv, ritzkit::built_in_kinds(), ritzkit::built_in_examples());
}
