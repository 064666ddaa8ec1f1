// The promise, on random problems whose F* is known in closed form and is not told to the solver:
// no bound is false, no gap is off by more than a factor of 2, and no trustworthy answer is wrong.
// RITZKIT_PROPERTY_CASES sets how many problems are tried, and RITZKIT_PROPERTY_FIRST the first
// seed.

#include "support.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>

namespace ritzkit::dirichlet {
namespace {

struct Known {
  Problem problem;
  double minimum = 0;
  double at_probe = 0;
  double range = 0;  ///< Of φ, at most.
};

class Maker {
 public:
  explicit Maker(unsigned seed) : random_(seed) {}

  Known problem() {
    using Family = Known (Maker::*)();
    const std::array<Family, 9> families{
        &Maker::bump,     &Maker::waves_on_disk, &Maker::waves_on_square,
        &Maker::hot_spot, &Maker::wire,          &Maker::ring,
        &Maker::layer,    &Maker::checkerboard,  &Maker::fin};
    return (this->*families[whole(0, families.size() - 1)])();
  }

  std::vector<Method> methods(const Problem& problem) {
    const int d = dimension(problem.domain), choice = whole(0, 7);
    const bool harmonic = problem.conductivity.constant() && !problem.source &&
                          !problem.manufactured && problem.reaction.is(0) && d == 2;
    const Ritz ritz{.degree = {1, whole(2, d == 3 ? 5 : 12)}};
    if (choice == 0 && harmonic) return {ritz, Trefftz{}};
    if (choice <= 1) return {ritz};
    if (choice == 2) return {Fem{.degree = {whole(1, 3)}, .refine = {0, whole(1, d == 3 ? 2 : 4)}}};
    if (choice == 3 && d == 2)
      return {Fem{.degree = {whole(1, 2)}, .refine = {whole(0, 3)}, .shape = CellShape::triangle}};
    return {};
  }

 private:
  double between(double from, double to) {
    return from + (to - from) * random_() / std::mt19937::max();
  }
  double scale(double from, double to) { return from * std::pow(to / from, between(0, 1)); }
  int whole(int from, std::size_t to) {
    return from + static_cast<int>(random_() % (to - from + 1));
  }

  /// A slope and a Gaussian that is nil on the boundary. The slope costs a² per volume, and the
  /// source gives the bump's energy back twice.
  Known bump() {
    const std::array<std::pair<Domain, double>, 6> shapes{
        {{interval, 1},
         {square, 1},
         {l_shape, 3},
         {Ellipse{{1.2, 1}, {0.4, 0.5}}, 1.2 * pi},
         {Polygon{{{-1, 0}, {2, 0}, {0.3, 2}}}, 3},
         {cube, 1}}};
    const auto& [domain, volume] = shapes[whole(0, shapes.size() - 1)];
    const int d = dimension(domain);
    const double width = scale(d == 3 ? 3e-3 : 1e-4, 0.04), slope = between(-1, 1),
                 height = scale(0.01, 3);
    std::vector<double> centre;
    Formula squares;
    for (const std::string& x : coordinates(domain)) {
      squares = squares + pow(Formula::variable(x) - centre.emplace_back(between(0.3, 0.7)), 2);
    }
    const double energy = d * height * height * std::pow(pi / 2, d / 2.0) * std::pow(width, d - 2);
    const Formula phi = slope * Formula("x") + height * call("exp", {-squares / (width * width)});
    Formula source;
    for (const std::string& x : coordinates(domain))
      source = source - derivative(derivative(phi, x), x);
    return {{.domain = domain,
             .source = source,
             .boundary = {{"rest", {slope * Formula("x")}}},
             .probes = {centre}},
            slope * slope * volume - energy,
            slope * centre[0] + height,
            3 * std::abs(slope) + height};
  }

  /// rⁿ cos nθ has the energy nπ.
  Known waves_on_disk() {
    const int low = whole(1, 3), high = whole(5, 80);
    const double size = scale(1e-3, 1), r = 1 - 1.0 / high;
    const Formula angle = "atan2(y, x)";
    return {
        {.domain = Ellipse{{1, 1}},
         .boundary = {{"rest", {call("cos", {low * angle}) + size * call("cos", {high * angle})}}},
         .probes = {{r, 0}}},
        pi * (low + size * size * high),
        std::pow(r, low) + size * std::pow(r, high),
        2 + 2 * size};
  }

  /// sin ωx sinh ωy / sinh ω has the energy (ω/2) coth ω.
  Known waves_on_square() {
    const double omega = pi * whole(1, 100), x = pi / 2 / omega, y = 1 - 0.3 / omega;
    return {{.domain = square,
             .boundary = {{"ymax", {call("sin", {omega * Formula("x")})}}, {"rest", {0}}},
             .probes = {{x, y}}},
            omega / 2 / std::tanh(omega),
            std::sinh(omega * y) / std::sinh(omega),
            2};
  }

  /// Poisson's kernel, 1 + 2 Σ aⁿ rⁿ cos nθ, turned by any angle.
  Known hot_spot() {
    const double a = 1 - scale(1e-3, 0.3), turn = between(0, 2 * pi);
    const Formula kernel =
        (1 - a * a) / (pow(1 - a, 2) + a * (pow(Formula("x") - std::cos(turn), 2) +
                                            pow(Formula("y") - std::sin(turn), 2)));
    return {{.domain = Ellipse{{1, 1}},
             .boundary = {{"rest", {kernel}}},
             .probes = {{a * std::cos(turn), a * std::sin(turn)}}},
            4 * pi * std::pow(a / (1 - a * a), 2),
            (1 + a * a) / (1 - a * a),
            (1 + a) / (1 - a)};
  }

  /// A unit current in a wire within the unit disk, by the image charge.
  Known wire() {
    const double radius = scale(1e-3, 0.1), x = between(-0.5, 0.5), y = between(-0.5, 0.5);
    const Formula inside =
        less(pow(Formula("x") - x, 2) + pow(Formula("y") - y, 2), radius * radius);
    const double logarithm = std::log((1 - x * x - y * y) / radius),
                 middle = (logarithm + 0.5) / (2 * pi);
    return {
        {.domain = Ellipse{{1, 1}}, .source = inside / (pi * radius * radius), .probes = {{x, y}}},
        -(logarithm + 0.25) / (2 * pi),
        middle,
        middle};
  }

  /// Under a unit source the flux is r/2 whatever k is.
  Known ring() {
    const double inner = between(0.2, 0.8), outer = inner + scale(5e-3, 0.15), k = scale(1e-3, 1e3);
    const Formula r = "sqrt(x^2 + y^2)";
    const double middle = (1 + (1 / k - 1) * (outer * outer - inner * inner)) / 4;
    return {{.domain = Ellipse{{1, 1}},
             .conductivity = select(less(inner, r) * less(r, outer), k, 1),
             .source = 1,
             .probes = {{0, 0}}},
            -pi / 8 * (1 + (1 / k - 1) * (std::pow(outer, 4) - std::pow(inner, 4))),
            middle,
            middle};
  }

  /// Resistances in series across a turned square, with a sharp or a smooth layer.
  Known layer() {
    const double turn = between(0, 1), c = std::cos(turn), s = std::sin(turn);
    const double at = between(0.2, 0.7), width = scale(2e-3, 0.03), resistivity = scale(1, 1e3);
    const Formula along = (c * Formula("x") + s * Formula("y") - at) / width;
    const bool sharp = whole(0, 1) == 0;
    const Formula shape = sharp ? less(call("abs", {along}), 1) : call("exp", {-along * along});
    const double resistance = 1 + resistivity * width * (sharp ? 2 : std::sqrt(pi));
    return {{.domain = Polygon{{{0, 0}, {c, s}, {c - s, s + c}, {-s, c}}},
             .conductivity = 1 / (1 + resistivity * shape),
             .boundary = {{"edge4", {0}}, {"edge2", {1}}, {"rest", {0, true}}},
             .probes = {{0.9 * c - 0.5 * s, 0.9 * s + 0.5 * c}}},
            1 / resistance,
            1 - 0.1 / resistance,
            1};
  }

  /// By duality, the conductance is the geometric mean (Keller, Dykhne).
  Known checkerboard() {
    const double k = scale(2, 1e4);
    return {{.domain = square,
             .conductivity = select("(x < 0.5) == (y < 0.5)", k, 1),
             .boundary = {{"xmin", {0}}, {"xmax", {1}}, {"rest", {0, true}}},
             .probes = {{0.5, 0.5}}},
            std::sqrt(k),
            0.5,
            1};
  }

  /// A long thin strip, hot at one end, in which φ = cosh m(L − x) / cosh mL.
  Known fin() {
    const double length = scale(1, 100), thickness = scale(0.01, 1), m = scale(0.1, 300) / length;
    return {{.domain = Box{{{0, length}, {0, thickness}}},
             .reaction = m * m,
             .boundary = {{"xmin", {1}}, {"rest", {0, true}}},
             .probes = {{length / 300, 0}}},
            thickness * m * std::tanh(m * length),
            std::cosh(m * length * 299 / 300) / std::cosh(m * length),
            1};
  }

  std::mt19937 random_;
};

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : otherwise;
}

/// A ladder stalls below the degree of a wave and leaps at it, and the wave can vanish at every
/// angle of a rule.
TEST(Promise, GapsHoldWhereTheBasisEndsNearAWave) {
  const Formula angle = "atan2(y, x)";
  for (const auto& [high, size, degree] :
       {std::tuple{11, 0.15, 6}, {14, 0.002, 11}, {17, 0.002, 12}}) {
    SCOPED_TRACE(fmt::format("cos {}θ", high));
    const Problem problem{
        .domain = Ellipse{{1, 1}},
        .boundary = {{"rest", {call("cos", {3 * angle}) + size * call("cos", {high * angle})}}}};
    Tally tally;
    expect_honest(solve(problem, {Ritz{.degree = {1, degree}}}), pi * (3 + size * size * high),
                  1e-9, &tally);
    EXPECT_EQ(tally.bounds, 2);
  }
}

TEST(Promise, HoldsOnRandomProblemsWithNarrowFeatures) {
  const int first = setting("RITZKIT_PROPERTY_FIRST", 0),
            count = setting("RITZKIT_PROPERTY_CASES", 24);
  int defaults = 0, answered = 0;
  Tally tally;
  for (int seed = first; seed < first + count; ++seed) {
    Maker maker(seed);
    const Known known = maker.problem();
    const std::vector<Method> methods = maker.methods(known.problem);
    SCOPED_TRACE(fmt::format("seed {}: k = {}, f = {:.60}, F* = {}", seed,
                             known.problem.conductivity.text(),
                             known.problem.source.value_or(0).text(), known.minimum));
    const Comparison found = solve(known.problem, methods);
    expect_honest(found, known.minimum, 1e-9 * std::abs(known.minimum), &tally);
    EXPECT_EQ(found.unanswered, methods.empty() && !trustworthy(found));
    if (methods.empty()) ++defaults;
    if (!trustworthy(found)) continue;
    if (methods.empty()) ++answered;
    EXPECT_NEAR(found.summary["functional"].number(), known.minimum,
                1e-3 * std::abs(known.minimum));
    EXPECT_NEAR(found.summary["probes"][0].number(), known.at_probe, 1e-2 * known.range);
  }
  fmt::print("{} problems; {} of {} with no method answered; {} rows, {} bounds, {} with a gap\n",
             count, answered, defaults, tally.rows, tally.bounds, tally.gaps);
  EXPECT_GE(answered, 0.75 * defaults);  // To refuse everything would be honest too.
}

}  // namespace
}  // namespace ritzkit::dirichlet
