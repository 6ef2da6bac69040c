"""AddressSanitizer's view of a job's arrays, which are cut from one allocation."""

from workspace import ROOT, Workspace

PROGRAM = """
#include <cstdlib>
#include <flo/detail/core/array.hpp>
#include <flo/host/memory.hpp>
using namespace flo::detail;
struct Backend {
  Placement placement{0, nullptr, 0, 0, 1 << 20, nullptr};
  Arena own{host_cache(placement), placement};
  Arena& arena() { return own; }
};
int main(int, char** arguments) {
  Backend backend;
  Array<double> first(backend, std::atoi(arguments[1])), second(backend, 1000);
  volatile double* values = first.data();
  if (arguments[3] != nullptr) first = {};
  for (int i = 0; i < std::atoi(arguments[2]); ++i) values[i] = 1;
}
"""


class AddressSanitizer(Workspace):
    def test_sees_an_overrun_between_arrays_and_a_use_after_release(self):
        source = self.write("main.cpp", PROGRAM)
        self.call("g++", "-std=c++17", "-fsanitize=address", f"-I{ROOT}/include", source)
        run = ("setarch", "--addr-no-randomize", "./a.out")
        self.call(*run, "1024", "1024")
        for words in (("1024", "1025"), ("1000", "1001"), ("1000", "1500"), ("1000", "1", "released")):
            self.assertIn("use-after-poison", self.call(*run, *words, succeeds=False))
