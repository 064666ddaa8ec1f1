#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/kernels.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/machine.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace ritzkit {

/// Straight-line code on registers. The inputs come first, then the constants, then temporaries.
struct Program::Code {
  struct Instruction {
    std::array<int, 3> operands;  ///< Of a kernel; the last is repeated where it takes fewer.
    Kernel kernel{};
    std::shared_ptr<const Formula::Function> function;  ///< In place of a kernel,
    std::vector<int> passed;                            ///< with its arguments.
    int result = 0;

    std::span<int> arguments() { return function ? std::span<int>(passed) : operands; }
  };

  int inputs = 0;
  std::vector<double> constants;
  std::vector<Instruction> instructions;
  std::vector<int> outputs;
  int registers = 0;

  class Compiler;
};

/// Numbers each distinct value once, and then gives the values registers. Until then inputs and
/// constants have their final numbers, and instruction k is called −1 − k.
class Program::Code::Compiler {
 public:
  Compiler(const std::vector<Formula>& outputs, const std::vector<std::string>& inputs) {
    code.inputs = static_cast<int>(inputs.size());
    for (int i = 0; i < code.inputs; ++i) inputs_.emplace(inputs[i], i);
    code.instructions.reserve(32);
    const auto values = fold<int>(outputs, [&](const Formula& f, std::span<const int> operands) {
      return value(f, operands, outputs, inputs);
    });
    code.outputs.assign(values.begin(), values.end());
    allocate_registers();
  }

  Code code;

 private:
  int value(const Formula& f, std::span<const int> operands, const std::vector<Formula>& outputs,
            const std::vector<std::string>& inputs) {
    if (f.constant()) return constant(*f.constant());
    if (f.op() == Op::variable) {
      if (inputs_.contains(f.name())) return inputs_.at(f.name());
      const auto user = std::ranges::find_if(
          outputs, [&](const Formula& g) { return variables(g).contains(f.name()); });
      throw InputError(user->location(), fmt::format("the name \"{}\" means nothing here.{}",
                                                     f.name(), suggestion(f.name(), inputs)));
    }
    if (f.function()) {
      code.instructions.push_back(
          {.function = f.function(), .passed = {operands.begin(), operands.end()}});
      return -static_cast<int>(code.instructions.size());
    }
    if (f.op() == Op::power && f.arguments()[1].constant())
      return constant_power(operands[0], *f.arguments()[1].constant());
    return emit(f.op(), operands[0], operands[operands.size() / 2], operands.back());
  }

  int constant(double value) {
    const int next = code.inputs + static_cast<int>(code.constants.size());
    const auto [found, added] = constants_.emplace(std::bit_cast<std::uint64_t>(value), next);
    if (added) code.constants.push_back(value);
    return found->second;
  }

  /// Whole and half powers by squaring, which is faster than pow and as exact.
  int constant_power(int base, double n) {
    if (2 * n != std::round(2 * n) || std::abs(n) > 64) return emit(Op::power, base, constant(n));
    if (n < 0) return emit(Op::divide, constant(1), constant_power(base, -n));
    if (n == 0.5) return emit(Op::sqrt, base, base);
    if (n == 1) return base;
    const double first = n == std::floor(n) ? std::floor(n / 2) : 0.5;
    return emit(Op::multiply, constant_power(base, first), constant_power(base, n - first));
  }

  int emit(Op op, int a, int b, int c = 0) {
    if (op == Op::add || op == Op::multiply)
      std::tie(a, b) = std::pair(std::min(a, b), std::max(a, b));
    const std::array operands{a, b, op == Op::select ? c : b};
    const int next = -1 - static_cast<int>(code.instructions.size());
    const auto [found, added] = emitted_.emplace(Key(op, operands), next);
    if (added) code.instructions.push_back({operands, kernel(op)});
    return found->second;
  }

  /// A register is used again after its value's last use, so that a block stays in the cache.
  void allocate_registers() {
    std::vector<int> uses(code.instructions.size()), idle;
    const auto count = [&](std::span<const int> values) {
      for (const int value : values) {
        if (value < 0) ++uses[-1 - value];
      }
    };
    for (Instruction& instruction : code.instructions) count(instruction.arguments());
    count(code.outputs);

    code.registers = code.inputs + static_cast<int>(code.constants.size());
    for (Instruction& instruction : code.instructions) {
      if (idle.empty()) idle.push_back(code.registers++);
      instruction.result = idle.back();
      idle.pop_back();
      for (int& value : instruction.arguments()) {
        if (value >= 0) continue;
        const int k = -1 - value;
        value = code.instructions[k].result;
        if (--uses[k] == 0) idle.push_back(value);
      }
    }
    for (int& value : code.outputs)
      value = value < 0 ? code.instructions[-1 - value].result : value;
  }

  using Key = std::pair<Op, std::array<int, 3>>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      auto sum = static_cast<std::uint64_t>(key.first);
      for (const int operand : key.second) sum = sum * 65599 + operand;
      return MixingHash()(sum);
    }
  };

  std::map<std::string_view, int> inputs_;

  HashMap<std::uint64_t, int> constants_{32};
  tsl::robin_map<Key, int, KeyHash> emitted_{64};
};

Program::Program(const std::vector<Formula>& outputs, const std::vector<std::string>& inputs)
    : code_(std::make_shared<const Code>(std::move(Code::Compiler(outputs, inputs).code))) {}

int Program::inputs() const { return code_->inputs; }
int Program::outputs() const { return static_cast<int>(code_->outputs.size()); }
int Program::operations() const { return static_cast<int>(code_->instructions.size()); }

Points Program::operator()(const Eigen::Ref<const Points>& points) const {
  if (points.cols() < inputs()) {
    throw InputError(
        {}, fmt::format(
                "each point needs {} coordinates, and these have {}. Give one point in each row.",
                inputs(), points.cols()));
  }
  Points values(points.rows(), outputs());
  const Index blocks_per_task = std::max(8, 4000 / (operations() + 1));
  for_chunks(points.rows(), blocks_per_task * Evaluator::block, [&](Index begin, Index end) {
    Evaluator evaluator(*this);
    for (Index first = begin; first < end; first += Evaluator::block) {
      const auto count = static_cast<int>(std::min<Index>(Evaluator::block, end - first));
      for (int i = 0; i < inputs(); ++i)
        std::copy_n(points.col(i).data() + first, count, evaluator.varying(i));
      evaluator.run(count);
      for (int i = 0; i < outputs(); ++i) values.col(i).segment(first, count) = evaluator.output(i);
    }
  });
  return values;
}

Evaluator::Evaluator(const Program& program)
    : code_(program.code_),
      outputs_(code_->outputs.data()),
      registers_(Points::Ones(block, code_->registers)),
      varies_(code_->registers) {
  for (std::size_t k = 0; k < code_->constants.size(); ++k) {
    set(code_->inputs + static_cast<int>(k), code_->constants[k]);
  }
}

void Evaluator::set(int i, double value) {
  std::fill_n(&registers_(0, i), lanes, value);
  varies_[i] = 0;
}

double* Evaluator::varying(int i) {
  varies_[i] = ~0;
  return &registers_(0, i);
}

double* Evaluator::periodic(int i) {
  static_assert(period == lanes);
  varies_[i] = period - 1;
  return &registers_(0, i);
}

void Evaluator::run(int count) {
  count_ = count;
  const auto operand = [&](int i) { return Operand{&registers_(0, i), varies_[i]}; };
  for (const Program::Code::Instruction& instruction : code_->instructions) {
    if (instruction.function) {
      std::vector<double> point(instruction.passed.size());
      double* result = varying(instruction.result);
      for (int i = 0; i < count; ++i) {
        std::ranges::transform(instruction.passed, point.begin(),
                               [&](int a) { return registers_(i & varies_[a], a); });
        result[i] = (*instruction.function)(point);
      }
      continue;
    }
    const auto [a, b, c] = instruction.operands;
    const std::array x{operand(a), operand(b), operand(c)};
    const int mask = x[0].mask | x[1].mask | x[2].mask;
    if (mask == period - 1) {
      instruction.kernel.block(x, period, periodic(instruction.result));
    } else if (mask != 0) {
      instruction.kernel.block(x, count, varying(instruction.result));
    } else {
      set(instruction.result, instruction.kernel.point(*x[0].data, *x[1].data, *x[2].data));
    }
  }
  if (count <= lanes) return;
  for (const int i : code_->outputs) {
    if (varies_[i] == ~0) continue;
    using Period = Eigen::Array<double, period, 1>;
    const Period first = Period::MapAligned(&registers_(0, i));
    for (int k = period; k < count; k += period) Period::MapAligned(&registers_(k, i)) = first;
  }
}

}  // namespace ritzkit
