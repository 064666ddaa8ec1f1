// libFuzzer's entry to the parser that the macro READER names.

#include "../readers.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    ritzkit::fuzz::READER(std::string(bytes, bytes + size));
  } catch (const ritzkit::InputError&) {  // A refusal is an answer too.
  }
  return 0;
}
