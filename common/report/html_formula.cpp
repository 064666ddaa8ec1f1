#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/html_formula.hpp>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace ritzkit {
namespace {

/// A MathML element: <mi>x</mi>.
struct MathElement {
  std::string_view whole, opening_tag, content;
};

/// Removes the first element from well-formed MathML.
MathElement take_element(std::string_view& mathml) {
  std::size_t last_tag = 0, end = 0;
  int depth = 0;
  do {
    last_tag = mathml.find('<', end);
    end = mathml.find('>', last_tag) + 1;
    const std::string_view tag = mathml.substr(last_tag, end - last_tag);
    if (tag.starts_with("</")) {
      --depth;
    } else if (!tag.ends_with("/>")) {
      ++depth;
    }
  } while (depth > 0);
  const std::string_view whole = mathml.substr(0, end), tag = whole.substr(0, whole.find('>') + 1);
  mathml.remove_prefix(end);
  return {whole, tag, whole == tag ? "" : whole.substr(tag.size(), last_tag - tag.size())};
}

/// The font has no raised or lowered characters, as in Φ₀, so they become the plain ones, moved.
std::string words_html(std::string_view text) {
  std::u32string html;
  for (const char32_t c : characters(with_powers_of_ten(text))) {
    if (const char32_t lowered = from_script(c, Script::lower)) {
      html.append(U"<sub>").append(1, lowered).append(U"</sub>");
    } else if (const char32_t raised = from_script(c, Script::upper)) {
      html.append(U"<sup>").append(1, raised).append(U"</sup>");
    } else {
      html += c == U'\u00A0' ? U' ' : c;
    }
  }
  return utf8(html);
}

bool allows_break(const MathElement& element) {
  constexpr std::array<std::string_view, 7> signs{"=", "+", "−", ",", "∼", "≈", "⇔"};
  return element.opening_tag == "<mo>" && std::ranges::count(signs, element.content) > 0;
}

/// A single word, such as a function's name, stays with its neighbours.
bool is_phrase(const MathElement& element) {
  return element.opening_tag == "<mtext>" && element.content.find("\u00A0") != std::string::npos;
}

/// A row that starts with an operator holds brackets that grow with it, or a sign.
bool only_groups(const MathElement& element) {
  return element.opening_tag == "<mrow>" && !element.content.starts_with("<mo>");
}

class LineBreaker {
 public:
  void add(std::string_view mathml) {
    while (!mathml.empty()) {
      const MathElement element = take_element(mathml);
      if (only_groups(element)) {
        add(element.content);
      } else if (is_phrase(element)) {
        end_piece(words_html(element.content));
      } else if (element.whole == "<mspace width='0.3em'/>") {
        end_piece(" ");
      } else if (element.whole == "<mspace width='1em'/>") {
        end_piece("<span class='quad'> </span>");
      } else if (allows_break(element) && !piece_.empty() && !in_short_brackets()) {
        piece_.append("<mo form='infix'>").append(element.content).append("</mo>");
        end_piece("");
      } else {
        piece_ += element.whole;
        follow_brackets(element.content);
      }
    }
  }

  [[nodiscard]] std::string finish() {
    end_piece("");
    return html_;
  }

 private:
  void follow_brackets(std::string_view symbol) {
    if (symbol == "(" || symbol == "[") {
      open_brackets_.push_back(0);
    } else if (!open_brackets_.empty()) {
      ++open_brackets_.back();
      if (symbol == ")" || symbol == "]") open_brackets_.pop_back();
    }
  }

  [[nodiscard]] bool in_short_brackets() const {
    constexpr int longest_kept_whole = 4;  // (2x − 1) and (x, y, z) read badly on two lines.
    return !open_brackets_.empty() && open_brackets_.back() <= longest_kept_whole;
  }

  void end_piece(std::string_view following) {
    if (!piece_.empty()) html_ += "<math displaystyle='true'>" + piece_ + "</math>";
    piece_.clear();
    html_ += following;
  }

  std::string html_;
  std::string piece_;               ///< What the next <math> element will hold.
  std::vector<int> open_brackets_;  ///< For each, the number of symbols in it so far.
};

}  // namespace

std::string to_html(const Math& line) {
  LineBreaker breaker;
  breaker.add(line.mathml);
  return breaker.finish();
}

}  // namespace ritzkit
