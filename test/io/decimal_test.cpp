#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

#include "flo/io/detail/binary.hpp"
#include "flo/io/detail/decimal.hpp"

namespace flo::test {
namespace {

namespace files = detail::files;

template <class Real>
std::string written(Real value) {
  std::array<char, files::longest_decimal> room{};
  return {room.data(), files::write_decimal(room.data(), value)};
}

std::string with_digits(double value, int digits) {
  std::array<char, 64> room{};
  std::snprintf(room.data(), room.size(), "%.*e", digits - 1, value);
  return room.data();
}

/// How many characters were read, or -1.
int length_read(const std::string& text, double& value) {
  const char* stop = files::read_decimal(text.data(), text.data() + text.size(), value);
  return stop == nullptr ? -1 : static_cast<int>(stop - text.data());
}

void expect_read_as_strtod_does(const std::string& text) {
  double value = 0;
  ASSERT_EQ(length_read(text, value), static_cast<int>(text.size())) << text;
  ASSERT_EQ(files::bits_of(value), files::bits_of(std::strtod(text.c_str(), nullptr))) << text;
}

/// Of few digits or many, from 1e-33 to 1e21.
double random_number(std::mt19937_64& random) {
  const std::uint64_t mantissa = (random() >> (11 + (random() % 3 == 0 ? random() % 50 : 0))) | 1;
  return std::ldexp(static_cast<double>(mantissa), static_cast<int>(random() % 130) - 110);
}

TEST(Decimals, AreReadToTheNearestDouble) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100'000 && !HasFailure(); ++i) {
    expect_read_as_strtod_does(with_digits(random_number(random), 1 + i % 24));
    expect_read_as_strtod_does(std::to_string(random() >> (i % 20)) + "e-" + std::to_string(i % 31));
  }
  for (int exponent = -1074; exponent < 1024; ++exponent) {
    for (const int digits : {16, 17, 19})
      expect_read_as_strtod_does(with_digits(std::ldexp(1.0, exponent), digits));
  }
  for (const char* text :
       {"-0", ".5", "5.", "1E+3", "9007199254740993", "0e999999999999999999999", "-INF", "Infinity",
        "0.000000000000000000000000000001", "000000000000000000000000", "18446744073709551616"})
    expect_read_as_strtod_does(text);
}

TEST(Decimals, EndWhereTheNumberDoes) {
  const std::vector<std::pair<std::string, int>> lengths{
      {"1,5", 1},        {"1e", 1},   {"1e+", 1},  {"2.5/3", 3},  {"0x10", 1},
      {"-nan(ind) ", 9}, {"nan(", 3}, {"", -1},    {"-", -1},     {".", -1},
      {"e5", -1},        {" 1", -1},  {"--1", -1}, {"1e400", -1}, {"1e-400", -1}};
  for (const auto& [text, length] : lengths) {
    double value = 0;
    EXPECT_EQ(length_read(text, value), length) << text;
  }
}

TEST(Decimals, AreWrittenWithTheFewestDigitsThatReadBack) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 100'000; ++i) {
    const double value = random_number(random);
    ASSERT_EQ(std::strtod(written(value).c_str(), nullptr), value) << with_digits(value, 17);
    const auto narrow = static_cast<float>(value);
    ASSERT_EQ(std::strtof(written(narrow).c_str(), nullptr), narrow) << with_digits(narrow, 9);
    std::string figures = written(value).substr(0, written(value).find('e'));
    // A whole number is spelt out exactly, which is no longer.
    if (figures.find('.') == std::string::npos) continue;
    figures.erase(figures.find('.'), 1);
    const auto digits = static_cast<int>(figures.size() - figures.find_first_not_of('0'));
    if (digits == 1) continue;
    ASSERT_NE(std::strtod(with_digits(value, digits - 1).c_str(), nullptr), value) << with_digits(value, 17);
  }
}

TEST(Decimals, HaveAnExponentOnlyWhereThatIsShorter) {
  const std::vector<std::pair<double, std::string>> spellings{
      {0.1, "0.1"},
      {-0.0, "-0"},
      {1200, "1200"},
      {1e5, "1e+05"},
      {0.001, "0.001"},
      {1e-4, "1e-04"},
      {0.1 + 0.2, "0.30000000000000004"},
      {-1.5e-7, "-1.5e-07"},
      {5e-324, "5e-324"},
      {1.7976931348623157e308, "1.7976931348623157e+308"},
      {-HUGE_VAL, "-inf"}};
  for (const auto& [value, text] : spellings) EXPECT_EQ(written(value), text);
  EXPECT_EQ(written(0.1F), "0.1");
}

}  // namespace
}  // namespace flo::test
