#pragma once

// On Linux, the compiled library builds the solvers three times and picks one by the processor it runs on.
// Header-only users choose with their own compiler flags, and pay for one build.

namespace flo::detail {

#if defined(FLO_LINKED) && defined(__linux__) && defined(__x86_64__) && defined(__GNUC__) && \
    !defined(__CUDACC__)
inline namespace dispatched {

template <class Work>
__attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma"), flatten)) void run_avx512(const Work& work) {
  work();
}

template <class Work>
__attribute__((target("avx2,fma"), flatten)) void run_avx2(const Work& work) {
  work();
}

enum class InstructionSet { baseline, avx2, avx512 };

inline InstructionSet instruction_set() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return InstructionSet::baseline;
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
  return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
}

template <class Work>
void run_vectorized(const Work& work) {
  switch (instruction_set()) {
    case InstructionSet::avx512:
      return run_avx512(work);
    case InstructionSet::avx2:
      return run_avx2(work);
    case InstructionSet::baseline:
      return work();
  }
}

inline const char* instruction_set_name() {
  const InstructionSet set = instruction_set();
  return set == InstructionSet::avx512 ? "AVX-512" : set == InstructionSet::avx2 ? "AVX2" : "SSE2";
}

}  // namespace dispatched
#else
inline namespace as_compiled {

template <class Work>
void run_vectorized(const Work& work) {
  work();
}

inline const char* instruction_set_name() { return "as compiled"; }

}  // namespace as_compiled
#endif

}  // namespace flo::detail
