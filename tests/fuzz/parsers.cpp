// libFuzzer's entry to the parsers that we wrote: each must return or throw InputError.
//
//   cmake --preset fuzz && cmake --build --preset fuzz
//   mkdir corpus && build-fuzz/tests/fuzz_parsers corpus examples/studies -max_total_time=60

#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/study/entry.hpp>

#include <cstdint>
#include <cstdlib>

namespace {

using namespace ritzkit;

void formula(const Text& text) {
  const std::string printed = to_text(parse(text));
  if (to_text(parse(printed)) != printed) std::abort();
  const Formula f = text.value;
  (void)Program({f, derivative(f, "x")}, {"x", "y"})(Points::Constant(9, 2, 0.5));
}

void model(const Text& text) { (void)parse_statements(text); }

void sizes(const Text& text) {
  (void)Entry{Entry::Kind::text, "degree", text.location, 0, text.value}.sizes({}, 0, 100'000);
}

void data(const Text& text) {
  const DataFile file(text.location.source);
  for (const std::string& header : file.headers()) {
    if (const std::optional<int> index = file.find(header)) (void)file.column(*index);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const Text text(std::string(bytes, bytes + size));
  for (const auto parser : {formula, model, sizes, data}) {
    try {
      parser(text);
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
